"""Every shape that a symbol or a letter may take in training: music fonts, text fonts and drawn shapes.

Verovio's five fonts are always there. The others are used where the system has them.

A glyph's name is a SMuFL code, the name of a plain figure, or one of those that the functions below make.
"""

from collections.abc import Callable
from functools import cache, partial
from io import BytesIO
from typing import Any

import numpy as np
from PIL import ImageFont

from notula.training.synthesis import smufl
from notula.training.synthesis.drawing import pen, punches
from notula.training.synthesis.drawing.outlines import Font, Outline, in_unit_box, installed, smufl_outline
from notula.training.synthesis.sheet import TextStyle

BLANK = "blank"  # paper, laid over the lines but under all else

_SMUFL_FONTS = ("Leipzig", "Leipzig", "Bravura", "Bravura", "Leland", "Gootville", "Petaluma")

_GYRE = ("termes", "schola", "pagella", "bonum")
_TEXT = {
    TextStyle.ROMAN: (
        *(f"texgyre{name}-{style}" for name in (*_GYRE, "heros") for style in ("regular", "bold")),
        *("OldStandard-Regular", "OldStandard-Bold", "cmunrm", "EBGaramond12-Regular", "DejaVuSans"),
    ),
    TextStyle.ITALIC: (
        *(f"texgyre{name}-{style}" for name in _GYRE for style in ("italic", "bolditalic")),
        *("OldStandard-Italic", "cmunti", "cmunbi"),
    ),
    TextStyle.BOLD: (*(f"texgyre{name}-bold" for name in _GYRE), "OldStandard-Bold", "cmunbx", "LiberationSans-Bold"),
    TextStyle.SANS: (
        *("LiberationSans-Regular", "LiberationSans-Bold", "texgyreheros-regular", "texgyreheros-bold"),
        *("DejaVuSans", "NotoSans-Regular", "texgyreadventor-regular", "LiberationSansNarrow-Regular"),
    ),
    TextStyle.HAND: ("ComicNeue-[BR]*", "Humor-Sans", "Rufscript*", "TomsonTalks", "Breip", "dkg*", "BecauseWe*"),
}
_OTHER_SCRIPTS = ("NanumGothic", "NanumMyeongjo", "NanumMyeongjoBold", "ipag", "ipam", "LiberationSerif-Regular")

_DIGIT_NAMES = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
# code -> names in LilyPond's Emmentaler
_EMMENTALER = {
    **{"E050": "clefs.G clefs.G_change", "E062": "clefs.F clefs.F_change", "E05C": "clefs.C clefs.varC"},
    **{"E08A": "timesig.C44", "E08B": "timesig.C22", "E000": "brace120 brace300 brace500"},
    **{"E0A2": "noteheads.s0", "E0A3": "noteheads.s1", "E0A4": "noteheads.s2"},
    **{"E260": "accidentals.flat", "E261": "accidentals.natural", "E262": "accidentals.sharp"},
    **{"E263": "accidentals.doublesharp", "E264": "accidentals.flatflat"},
    **{"E4E5": "rests.2 rests.2classical rests.2z", "E4E6": "rests.3", "E4E7": "rests.4", "E4E8": "rests.5"},
    **{"E4E9": "rests.6", "E4C0": "scripts.ufermata", "E4C1": "scripts.dfermata", "E566": "scripts.trill"},
    **{"E567": "scripts.turn", "E56C": "scripts.prall", "E56D": "scripts.mordent", "E655": "pedal.*"},
    **{"E650": "pedal.Ped", "E047": "scripts.segno", "E048": "scripts.coda", "arpeggio": "scripts.arpeggio"},
    **{f"E24{2 * i + down}": f"flags.{'ud'[down]}{i + 3}" for i in range(4) for down in (0, 1)},
    **dict(zip(smufl.TIME_DIGITS, _DIGIT_NAMES, strict=True)),
    **dict(zip(smufl.FINGERINGS, _DIGIT_NAMES, strict=False)),
    **{"E0A0": "noteheads.sM1 noteheads.sM1double", "E049": "scripts.varcoda", "E06D": "clefs.tab"},
    **{"E055": "clefs.GG", "E101": "noteheads.s2slash", "E102": "noteheads.s0slash", "E103": "noteheads.s1slash"},
    **{"square breve": "noteheads.sM1neomensural", "chant clef": "clefs.vaticana.do clefs.vaticana.fa"},
    "chant note": "noteheads.svaticana.punctum noteheads.svaticana.quilisma noteheads.svaticana.lpes",
}
# the shape of a head -> its name in Emmentaler, where {} is 1 for an open head and 2 for a filled one
_EMMENTALER_HEADS = {
    **{"x": "s{}cross", "circle-x": "s{}xcircle", "diamond": "s{}mi s{}diamond", "triangle": "s{}do s{}triangle"},
    **{"re": "s{}re", "fa up": "u{}fa", "fa down": "d{}fa", "square": "s{}la", "ti": "s{}ti"},
}
# code -> character in Unicode's block of musical symbols
_UNICODE = {
    **{"E050": 0x1D11E, "E062": 0x1D122, "E05C": 0x1D121, "E08A": 0x1D134, "E08B": 0x1D135},
    **{"E260": 0x266D, "E261": 0x266E, "E262": 0x266F, "E263": 0x1D12A, "E264": 0x1D12B},
    **{"E4E5": 0x1D13D, "E4E6": 0x1D13E, "E4E7": 0x1D13F, "E4E8": 0x1D140, "E4E9": 0x1D141},
    **{"E000": 0x1D114, "E650": 0x1D1AE, "E655": 0x1D1AF, "E566": 0x1D196, "E047": 0x1D10B},
}
_SAME = {"E07A": "E050", "E07B": "E05C", "E07C": "E062"}
_SPELT = smufl.DYNAMICS | {"E566": "tr", "E650": "Ped.", "E510": "8", "E511": "8va"}
_DIGITS = {
    code: str(i) for codes in (smufl.TIME_DIGITS, smufl.TUPLET_DIGITS, smufl.FINGERINGS) for i, code in enumerate(codes)
}
_FLAGS = {f"E24{2 * i + down}": (i + 1, bool(down)) for i in range(4) for down in (0, 1)}  # how many, and which way
_OLD_QUARTER_REST = 0.68  # its height, relative to the modern one's

Cutter = Callable[[np.random.Generator], list[Outline]]
_COMMON_PUNCHES: dict[str, Cutter] = {
    **{"E0A4": punches.black_heads, "E0A3": punches.half_heads, "E0A2": punches.whole_heads},
    **{"E05C": punches.ladder_c_clefs, "E062": punches.reversed_f_clefs, "E4E5": punches.mirrored_rests},
    **{"arpeggio": punches.arpeggio_waves, "E101": punches.slashes, "chant note": punches.FIGURES["block"]},
    **dict.fromkeys(("E102", "E103"), partial(punches.slashes, is_open=True)),
    **punches.FIGURES,
}
_OLD_PUNCHES: dict[str, Cutter] = {
    **{"E0A3": punches.ring_heads, "E0A2": punches.ring_heads, "E05C": punches.k_shaped_c_clefs},
    **{"E062": punches.reversed_f_clefs, "E655": punches.crossed_circles},
    "E4E5": partial(punches.angular_rests, hooks=1, mirrored=True),
    **{code: partial(punches.angular_rests, hooks=i) for i, code in enumerate(("E4E6", "E4E7", "E4E8"), 1)},
}
_WRITTEN_HEADS: dict[str, Cutter] = {
    "E0A4": punches.dashed_off_heads,
    **dict.fromkeys(("E0A3", "E0A2"), punches.ring_heads),
}


def spelt(words: str, face: TextStyle) -> str:
    """The name of a glyph that is these letters."""
    return f"spelt:{face.name}:{words}"


def shaped_head(shape: str, is_open: bool) -> str:
    return f"head:{shape}:{'open' if is_open else 'filled'}"


def lettered_head(letter: str, is_open: bool) -> str:
    return f"lettered:{letter}:{'open' if is_open else 'filled'}"


@cache
def text_fonts(face: TextStyle) -> list[Font]:
    fonts = [font for pattern in _TEXT[face] for font in installed(pattern)]
    built_in: Any = ImageFont.load_default(10)
    return fonts or [Font(BytesIO(built_in.font_bytes))]


def line_of_text(words: str, face: TextStyle, choice: float) -> tuple[Outline, float]:
    """Its outline and advance. `choice`, from 0 to 1, picks among the fonts that have the letters."""
    fonts = text_fonts(face)
    if not all(letter < "\u0370" or not letter.isalpha() for letter in words):  # beyond the Latin alphabets
        others = [font for pattern in _OTHER_SCRIPTS for font in installed(pattern)]
        able = [font for font in fonts + others if font.has(words)]
        fonts, words = (able, words) if able else (fonts, "x" * len(words))
    return fonts[int(choice * len(fonts))].line(words)


@cache
def variants(name: str) -> list[Outline]:
    """The shapes of one glyph, each stretched to fill the unit square."""
    family, _, rest = name.partition(":")
    if family == "spelt":
        face, _, words = rest.partition(":")
        return _in_unit_boxes(_in_each_font(words, TextStyle[face]))
    if rest:
        shape, _, filling = rest.partition(":")
        return _in_unit_boxes((_shaped_heads if family == "head" else _lettered_heads)(shape, filling == "open"))
    name = _SAME.get(name, name)
    found = [smufl_outline(font, name) for font in _SMUFL_FONTS] + _from_emmentaler(_EMMENTALER.get(name, ""))
    if name in _UNICODE:
        for pattern in ("FreeSerif", "Symbola*", "NotoMusic-Regular", "Euterpe"):
            found += [font.letter(chr(_UNICODE[name]))[0] for font in installed(pattern)]
    return _in_unit_boxes(found + _from_text(name) + _cut(_COMMON_PUNCHES, name))


@cache
def own_variants(name: str, manner: str) -> list[Outline]:
    """The shapes that a glyph has only in this manner; often none."""
    name = _SAME.get(name, name)
    if name in _FLAGS and manner in ("plate", "early", "type", "hand"):
        return punches.straight_flags(*_FLAGS[name], np.random.default_rng(0))
    if manner == "computer":
        return _in_unit_boxes(_computer_shapes(name))
    if manner in ("plate", "early", "type"):
        height = _OLD_QUARTER_REST if name == "E4E5" else 1.0
        return [[(c - 0.5) * (1, height) + 0.5 for c in shape] for shape in _in_unit_boxes(_old_shapes(name))]
    if manner in ("jazz", "hand"):
        return _in_unit_boxes(_written_shapes(name, in_a_font=manner == "jazz"))
    return []


def _computer_shapes(name: str) -> list[Outline]:
    """Programs set digits in whatever text font is at hand."""
    if name in _DIGITS:
        return _in_each_font(_DIGITS[name], TextStyle.SANS)
    return _cut({"E069": punches.percussion_clefs}, name)


def _old_shapes(name: str) -> list[Outline]:
    shapes = _cut(_OLD_PUNCHES, name)
    if name == "E4E5":
        shapes += [smufl_outline(font, code) for font in _SMUFL_FONTS[1:3] for code in ("E4F2", "E4F6")]
        shapes += _cut({name: punches.crossed_rests}, name)
    elif name == "E05C":
        shapes += _from_emmentaler("clefs.neomensural.c clefs.petrucci.c3")
    elif name == "E650":
        shapes += _in_each_font("Ped.", TextStyle.BOLD)
    elif name in ("E050", "E062", "E08A", "E08B", "E260", "E261", "E262", "E566"):
        shapes += _by_pen(name, (0.05, 0.3), shake=0.03)
    return shapes + _cut({"E262": punches.slanted_sharps}, name)


def _written_shapes(name: str, *, in_a_font: bool) -> list[Outline]:
    words = name.split(":", 2)[2] if name.startswith("spelt:") else _DIGITS.get(name) or _SPELT.get(name)
    shapes = _by_pen(name, (0.2, 0.45) if in_a_font else (0.0, 0.35), shake=0.07) + _cut(_WRITTEN_HEADS, name)
    shapes += _in_each_font(words, TextStyle.HAND) if words else []
    petaluma = [] if ":" in name else [smufl_outline("Petaluma", name)]
    return shapes + petaluma * (max(1, len(shapes)) if in_a_font else 1)


def _by_pen(name: str, nibs: tuple[float, float], shake: float) -> list[Outline]:
    rng = np.random.default_rng(0)
    ways = pen.STROKES.get(name, ())
    return [pen.written(strokes, rng, nib=rng.uniform(*nibs), shake=shake) for strokes in ways for _ in range(5)]


def _shaped_heads(shape: str, is_open: bool) -> list[Outline]:
    names = _EMMENTALER_HEADS.get(shape, "").replace("{}", "1" if is_open else "2").split()
    in_fonts = _from_emmentaler(" ".join(f"noteheads.{name}" for name in names))
    if shape == "x" and not is_open:
        in_fonts += variants("E263")[:2]  # some programs use their double sharp
    return in_fonts + punches.head_shapes(shape, is_open, np.random.default_rng(0))


def _lettered_heads(letter: str, is_open: bool) -> list[Outline]:
    """A white letter in a filled head, or a black one in an open head."""
    heads = []
    for font in text_fonts(TextStyle.SANS) + text_fonts(TextStyle.BOLD)[:2]:
        shape = in_unit_box(font.letter(letter)[0])
        for width, tilt in ((1.0, 0.0), (1.2, 0.35)):
            rim = [punches.oval(width, 1, tilt), punches.oval(0.87 * width, 0.85, tilt)][: 1 + is_open]
            heads.append(rim + [(contour - 0.5) * (0.95, 1.2) for contour in shape])
    return heads


def _in_each_font(words: str, face: TextStyle) -> list[Outline]:
    """But for a 1 that is a bare stroke, which would become a block when stretched to fill its box."""
    outlines = [outline for font in text_fonts(face) if (outline := font.line(words)[0])]
    sizes = [np.ptp(np.concatenate(outline), axis=0) for outline in outlines]
    kept = [o for o, (width, height) in zip(outlines, sizes, strict=True) if words != "1" or width > 0.3 * height]
    return kept or outlines


def _from_emmentaler(names: str) -> list[Outline]:
    fonts = installed("emmentaler-1[16]") + installed("emmentaler-2[6]") + installed("emmentaler-brace")
    return [font.named(name) for font in fonts for name in names.split()]


def _from_text(name: str) -> list[Outline]:
    italic, bold, roman = (text_fonts(face) for face in (TextStyle.ITALIC, TextStyle.BOLD, TextStyle.ROMAN))
    for codes, fonts in (
        (smufl.TIME_DIGITS, bold),
        (smufl.TUPLET_DIGITS, italic * 2 + bold[:3] + roman[:-2:2]),
        (smufl.FINGERINGS, bold + roman[:-2]),
    ):
        if name in codes:
            return [font.letter(_DIGITS[name])[0] for font in fonts]
    return [font.line(_SPELT[name], 0.95)[0] for font in italic[1::2]] if name in _SPELT else []


def _cut(cutters: dict[str, Cutter], name: str) -> list[Outline]:
    return cutters[name](np.random.default_rng(0)) if name in cutters else []


def _in_unit_boxes(outlines: list[Outline]) -> list[Outline]:
    return [in_unit_box(outline) for outline in outlines if outline]
