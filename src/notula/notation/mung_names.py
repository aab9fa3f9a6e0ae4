"""MuNG's class names, older and newer, as MUSCIMA++ 2.0 spells them. Notula uses those spellings throughout."""

from string import ascii_lowercase

# Version 1 does not say which way a flag points or whether an open head has a stem; one name stands for both.
VERSION_1 = {
    **{"notehead-full": "noteheadFull", "notehead-empty": "noteheadHalf"},
    **{"grace-notehead-full": "noteheadFullSmall", "grace-notehead-empty": "noteheadHalfSmall"},
    **{"8th_flag": "flag8thUp", "16th_flag": "flag16thUp", "32th_flag": "flag32ndUp"},
    **{"64th_and_higher_flag": "flag64thUp", "grace_strikethrough": "graceNoteAcciaccatura"},
    **{"duration-dot": "augmentationDot", "ledger_line": "legerLine"},
    **{name: f"accidental{name.title().replace('_', '')}" for name in ("sharp", "flat", "natural")},
    **{"double_sharp": "accidentalDoubleSharp", "double_flat": "accidentalDoubleFlat"},
    **{f"{name}_rest": f"rest{name.capitalize()}" for name in ("whole", "half", "quarter", "8th", "16th")},
    **{"32th_rest": "rest32nd", "64th_and_higher_rest": "rest64th"},
    **{"multi-measure_rest": "multiMeasureRest", "repeat_measure": "repeat1Bar"},
    **{"staff_line": "staffLine", "staff_space": "staffSpace", "staff_grouping": "staffGrouping"},
    **{"multi-staff_brace": "brace", "multi-staff_bracket": "bracket", "system_separator": "systemSeparator"},
    **{"thin_barline": "barline", "thick_barline": "barlineHeavy", "dotted_barline": "barlineDotted"},
    **{"measure_separator": "measureSeparator", "repeat-dot": "repeatDot"},
    **{"staccato-dot": "articulationStaccato", "tenuto": "articulationTenuto", "accent": "articulationAccent"},
    **{"strong_accent": "articulationMarcatoAbove", "fermata": "fermataAbove", "breath_mark": "breathMark"},
    **{"hairpin-cresc.": "dynamicCrescendoHairpin", "hairpin-decr.": "dynamicDiminuendoHairpin"},
    **{"ornament(s)": "ornament", "trill": "ornamentTrill", 'trill_"wobble"': "wiggleTrill"},
    **{'arpeggio_"wobble"': "arpeggio", "tremolo_mark": "tremoloMark"},
    **{"single-note_tremolo": "singleNoteTremolo", "multiple-note_tremolo": "multipleNoteTremolo"},
    **{"tuple_bracket/line": "tupleBracket", "g-clef": "gClef", "f-clef": "fClef", "c-clef": "cClef"},
    **{"key_signature": "keySignature", "time_signature": "timeSignature"},
    **{"whole-time_mark": "timeSigCommon", "alla_breve": "timeSigCutCommon"},
    **{f"{name}_text": f"{name}Text" for name in ("dynamics", "tempo", "lyrics", "other", "transposition")},
    **{"instrument_name": "instrumentName", "instrument_specific": "instrumentSpecific"},
    **{"rehearsal_mark": "rehearsalMark", "bar_number": "barNumber", "figured_bass_text": "figuredBassText"},
    **{"other_numeric_sign": "otherNumericSign", "other-dot": "characterDot", "letter_other": "characterOther"},
    **{"horizontal_spanner": "horizontalSpanner", "dotted_horizontal_spanner": "dottedHorizontalSpanner"},
    **{f"letter_{letter}": f"characterSmall{letter.upper()}" for letter in ascii_lowercase},
    **{f"letter_{letter}": f"characterCapital{letter}" for letter in ascii_lowercase.upper()},
    **{f"numeral_{digit}": f"numeral{digit}" for digit in range(10)},
}

_SIDES, _DIGITS = ("Above", "Below"), range(10)
_DYNAMICS = {"Piano": "P", "Mezzo": "M", "Forte": "F", "Rinforzando": "R", "Sforzando": "S", "Z": "Z", "Niente": "N"}

# The names of the OmniOMR project, which keeps MuNG today and follows SMuFL. Several may share one older name.
OMNIOMR = {
    "noteheadBlack": "noteheadFull",
    "noteheadBlackSmall": "noteheadFullSmall",
    "graceNoteSlashStemUp": "graceNoteAcciaccatura",
    "graceNoteSlashStemDown": "graceNoteAcciaccatura",
    "restHBar": "multiMeasureRest",
    **{f"{sign}ClefChange": f"{sign}Clef" for sign in "gfc"},
    **{f"timeSig{digit}": f"numeral{digit}" for digit in _DIGITS},
    "tuplet": "tuple",
    "tupletBracket": "tupleBracket",
    **{f"tuplet{digit}": f"numeral{digit}" for digit in _DIGITS},
    "barlineSingle": "barline",
    "repeatLeft": "repeat",
    "repeatRight": "repeat",
    "voltaText": "otherNumericSign",
    "measureNumber": "barNumber",
    "systemDivider": "systemSeparator",
    **{f"artic{name}{side}": f"articulation{name}" for name in ("Accent", "Staccato", "Tenuto") for side in _SIDES},
    **{f"articMarcato{side}": f"articulationMarcato{side}" for side in _SIDES},
    **{f"dynamic{name}": f"dynamicLetter{letter}" for name, letter in _DYNAMICS.items()},
    **dict.fromkeys(("ornamentTurn", "ornamentTurnInverted", "ornamentShortTrill"), "ornament"),
    **dict.fromkeys(("arpeggiato", "arpeggiatoUp", "arpeggiatoDown"), "arpeggio"),
    **{f"tremolo{strokes}": "tremoloMark" for strokes in range(1, 6)},
    "tremoloBeam": "multipleNoteTremolo",
}

_HEADS = {"Black": "Full", "Half": "Half", "Whole": "Whole", "DoubleWhole": "DoubleWhole"}

# What detectors trained on DeepScores call the same things, and OmniOMR's earlier drafts.
OTHER_SPELLINGS = {
    **{
        f"notehead{theirs}{place}{size}": f"notehead{ours}{size}"
        for theirs, ours in _HEADS.items()
        for place in ("OnLine", "InSpace")
        for size in ("", "Small")
    },
    **{f"clef{sign}": f"{sign[0].lower()}Clef" for sign in ("G", "F", "C", "CAlto", "CTenor")},
    **{f"key{name}": f"accidental{name}" for name in ("Sharp", "Flat", "Natural")},
    **{f"accidental{name}Small": f"accidental{name}" for name in ("Sharp", "Flat", "Natural")},
    "ledgerLine": "legerLine",
    "noteheadEmpty": "noteheadHalf",
    "repeatOneBar": "repeat1Bar",
    "restBreve": "restDoubleWhole",
    "timeSigDivider": "timeSigSlash",
}

USUAL_NAMES = VERSION_1 | OMNIOMR | OTHER_SPELLINGS
