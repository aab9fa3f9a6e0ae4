"""What the detector of handwriting is asked: all that is asked of print, and MuNG's nodes besides."""

from notula.notation.vocabulary import NODE, PRINTED, Vocabulary

SPINE = ("first", "second", "fourth", "fifth")  # its third point is the symbol's own
HEADS = ("noteheadFull", "noteheadHalf", "noteheadWhole", "noteheadFullSmall", "noteheadHalfSmall")
FLAGS = {f"flag{name}{way}": i for i, name in enumerate(("8th", "16th", "32nd", "64th"), 1) for way in ("Up", "Down")}
RESTS = {
    **{"restWhole": "whole", "restHalf": "half", "restQuarter": "quarter"},
    **{"rest8th": "eighth", "rest16th": "16th", "rest32nd": "32nd", "rest64th": "64th"},
}
ACCIDENTALS = {
    **{"accidentalSharp": "sharp", "accidentalFlat": "flat", "accidentalNatural": "natural"},
    **{"accidentalDoubleSharp": "double_sharp", "accidentalDoubleFlat": "double_flat"},
}

# Nodes that may share a centre are in different groups.
NODE_GROUPS = {
    "glyph": (
        *(*HEADS, *RESTS, *ACCIDENTALS, "gClef", "fClef", "cClef", "timeSigCommon", "timeSigCutCommon"),
        *("augmentationDot", "repeatDot", "articulationStaccato", "articulationTenuto", "articulationAccent"),
        *("fermataAbove", "fermataBelow", "ornament", "breathMark", "multiMeasureRest", "repeat1Bar"),
        *("instrumentSpecific", "characterDot", "characterOther"),
        *(f"numeral{digit}" for digit in range(10)),
        *(f"characterSmall{letter}" for letter in "ABCDEFGIJLMNOPRSTUVXZ"),
        *(f"characterCapital{letter}" for letter in "AFLMPRTV"),
    ),
    "upright": ("stem", "barline", "barlineHeavy", "brace", "bracket", "arpeggio"),
    "lying": (
        *("beam", "legerLine", "tupleBracket", "multipleNoteTremolo", "wiggleTrill", "glissando"),
        *("horizontalSpanner", "dottedHorizontalSpanner", "graceNoteAcciaccatura"),
        *(f"dynamicLetter{letter}" for letter in "PMFS"),
    ),
    "curved": ("slur", "tie", "dynamicCrescendoHairpin", "dynamicDiminuendoHairpin", *FLAGS),
    "whole": (
        *("keySignature", "timeSignature", "measureSeparator", "staffGrouping", "repeat", "tuple", "ornamentTrill"),
        *("dynamicsText", "tempoText", "otherText", "volta", "otherNumericSign"),
    ),
}
NODE_KINDS = tuple(kind for kinds in NODE_GROUPS.values() for kind in kinds)

_NODES = Vocabulary(
    groups={group: tuple(NODE + kind for kind in kinds) for group, kinds in NODE_GROUPS.items()},
    attributes={"kind": tuple(NODE + kind for kind in NODE_KINDS)},
    vectors=SPINE,
    maps=(),
)
HANDWRITTEN = PRINTED.extended(_NODES)
