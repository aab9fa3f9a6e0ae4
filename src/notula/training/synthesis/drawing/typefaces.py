"""Every shape that a symbol may take in training: music fonts, text fonts and drawn shapes.

Verovio's five fonts are always there. The others are used where the system has them.
"""

from functools import cache
from io import BytesIO
from typing import Any

import numpy as np
from PIL import ImageFont

from notula.training.synthesis import smufl
from notula.training.synthesis.drawing.outlines import Font, Outline, in_unit_box, installed, smufl_outline
from notula.training.synthesis.sheet import Face

_SMUFL_FONTS = ("Leipzig", "Leipzig", "Bravura", "Bravura", "Leland", "Gootville", "Petaluma")

_GYRE = ("termes", "schola", "pagella", "bonum")
_TEXT = {
    Face.ROMAN: (
        *(f"texgyre{name}-{style}" for name in (*_GYRE, "heros") for style in ("regular", "bold")),
        *("OldStandard-Regular", "OldStandard-Bold", "cmunrm", "EBGaramond12-Regular", "DejaVuSans"),
    ),
    Face.ITALIC: (
        *(f"texgyre{name}-{style}" for name in _GYRE for style in ("italic", "bolditalic")),
        *("OldStandard-Italic", "cmunti", "cmunbi"),
    ),
    Face.BOLD: (*(f"texgyre{name}-bold" for name in _GYRE), "OldStandard-Bold", "cmunbx", "LiberationSans-Bold"),
}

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
}
# code -> character in Unicode's block of musical symbols
_UNICODE = {
    **{"E050": 0x1D11E, "E062": 0x1D122, "E05C": 0x1D121, "E08A": 0x1D134, "E08B": 0x1D135},
    **{"E260": 0x266D, "E261": 0x266E, "E262": 0x266F, "E263": 0x1D12A, "E264": 0x1D12B},
    **{"E4E5": 0x1D13D, "E4E6": 0x1D13E, "E4E7": 0x1D13F, "E4E8": 0x1D140, "E4E9": 0x1D141},
    **{"E000": 0x1D114, "E650": 0x1D1AE, "E655": 0x1D1AF, "E566": 0x1D196, "E047": 0x1D10B},
}
_SAME = {"E07A": "E050", "E07B": "E05C", "E07C": "E062"}


@cache
def text_fonts(face: Face) -> list[Font]:
    fonts = [font for pattern in _TEXT[face] for font in installed(pattern)]
    built_in: Any = ImageFont.load_default(10)
    return fonts or [Font(BytesIO(built_in.font_bytes))]


@cache
def variants(name: str) -> list[Outline]:
    """The shapes of one glyph, each stretched to fill the unit square."""
    name = _SAME.get(name, name)
    found = [smufl_outline(font, name) for font in _SMUFL_FONTS]
    for font in installed("emmentaler-1[16]") + installed("emmentaler-2[6]") + installed("emmentaler-brace"):
        found += [font.named(glyph) for glyph in _EMMENTALER.get(name, "").split()]
    if name in _UNICODE:
        for pattern in ("FreeSerif", "Symbola*", "NotoMusic-Regular", "Euterpe"):
            found += [font.letter(chr(_UNICODE[name]))[0] for font in installed(pattern)]
    found += _from_text(name) + _drawn(name, np.random.default_rng(0))
    return [in_unit_box(outline) for outline in found if outline]


def _from_text(name: str) -> list[Outline]:
    italic, bold, roman = (text_fonts(face) for face in (Face.ITALIC, Face.BOLD, Face.ROMAN))
    for codes, fonts in (
        (smufl.TIME_DIGITS, bold),
        (smufl.TUPLET_DIGITS, italic * 2 + bold[:3]),
        (smufl.FINGERINGS, bold + roman[:-2]),
    ):
        if name in codes:
            return [font.letter(str(codes.index(name)))[0] for font in fonts]
    words = smufl.DYNAMICS.get(name) or {"E566": "tr", "E650": "Ped.", "E510": "8", "E511": "8va"}.get(name)
    return [font.line(words, 0.95)[0] for font in italic[1::2]] if words else []


def _oval(width: float, height: float, tilt: float, power: float = 1.0) -> np.ndarray:
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    x, y = (np.sign(v) * abs(v) ** power for v in (np.cos(angles), np.sin(angles)))
    turned = (width * x + 1j * height * y) * np.exp(-1j * tilt)
    return np.column_stack([turned.real, turned.imag])


def _bar(left: float, top: float, right: float, bottom: float, rise: float = 0.0) -> np.ndarray:
    return np.array([(left, top), (right, top - rise), (right, bottom - rise), (left, bottom)])


def _drawn(name: str, rng: np.random.Generator) -> list[Outline]:
    """Shapes of punches that no font here has."""
    u = rng.uniform
    if name == "E0A4":
        return [[_oval(1, u(0.62, 0.9), u(0.1, 0.7), u(0.85, 1.05))] for _ in range(12)]
    if name == "E0A3":
        return [
            [_oval(1, u(0.65, 0.8), tilt, u(0.8, 1)), _oval(u(0.75, 0.9), u(0.25, 0.52), tilt + u(-0.1, 0.2))]
            for tilt in u(0.3, 0.7, 14)
        ]
    if name == "E0A2":
        return [[_oval(1, 0.62, 0), _oval(u(0.48, 0.6), u(0.25, 0.48), tilt)] for tilt in u(-1.6, 0.9, 10)]
    if name == "E05C":  # the ladder-like C clef of the nineteenth century
        return [
            [
                *(_bar(0, 0, 0.17, 1), _bar(0.26, 0, 0.32, 1)),
                *(_bar(0.32, y, 0.9, y + thick, rise) for y in (0.44 - thick, 0.56 + rise)),
                *(_bar(0.9, 0.44 - reach, 1, 0.45 - rise), _bar(0.9, 0.55, 1, 0.56 + reach)),
            ]
            for thick, rise, reach in u((0.1, 0, 0.25), (0.2, 0.05, 0.44), (4, 3))
        ]
    if name == "E062":  # the older F clef curls the other way
        return [_reversed_f_clef(smufl_outline(font, name)) for font in ("Leipzig", "Bravura")]
    if name == "E4E5":  # the older quarter rest mirrors the eighth rest
        return [[contour * (-1, 1) for contour in smufl_outline("Leipzig", "E4E6")]]
    if name == "arpeggio":
        return [[contour[:, ::-1] * (1, -1) for contour in smufl_outline(font, "EAA9")] for font in _SMUFL_FONTS]
    return []


def _reversed_f_clef(outline: Outline) -> Outline:
    body = max(outline, key=len)
    return [c * (-1, 1) + (c[:, 0].max() + c[:, 0].min(), 0) if c is body else c for c in outline]
