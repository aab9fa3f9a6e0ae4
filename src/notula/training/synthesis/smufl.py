"""SMuFL code points, and the symbols that they stand for."""

from notula.notation.vocabulary import VALUES, Label

# code -> (shape, written value; None for a filled head, whose value its stem gives)
HEADS: dict[str, tuple[str, str | None]] = {
    "E0A0": ("normal", "breve"),
    "E0A1": ("normal", "breve"),
    "E0A2": ("normal", "whole"),
    "E0A3": ("normal", "half"),
    "E0A4": ("normal", None),
    "E0A7": ("x", "whole"),
    "E0A8": ("x", "half"),
    "E0A9": ("x", None),
    "E0AF": ("cross", None),
    "E0B3": ("circle-x", None),
    "E0D9": ("diamond", "half"),
    "E0DB": ("diamond", None),
    "E0DC": ("diamond", None),
    "E0DE": ("diamond", "half"),
    "E101": ("slash", None),
    "E102": ("slash", "whole"),
    "E103": ("slash", "half"),
}

DYNAMICS = {
    **{"E520": "p", "E522": "f", "E529": "pppp", "E52A": "ppp", "E52B": "pp", "E52C": "mp"},
    **{"E52D": "mf", "E52F": "ff", "E530": "fff", "E531": "ffff", "E534": "fp", "E535": "fz"},
    **{"E536": "sf", "E537": "sfp", "E538": "sfpp", "E539": "sfz", "E53B": "sffz", "E53C": "rf"},
    "E53D": "rfz",
}

_PLAIN = {
    "clef_g": "E050 E07A",
    "clef_g_8vb": "E052",
    "clef_g_8va": "E053",
    "clef_f": "E062 E07C",
    "clef_f_8vb": "E064",
    "clef_c": "E05C E07B",
    "clef_percussion": "E069 E06A",
    "flat": "E260",
    "natural": "E261",
    "sharp": "E262",
    "double_sharp": "E263",
    "double_flat": "E264",
    "time_common": "E08A",
    "time_cut": "E08B",
    "accent": "E4A0 E4A1",
    "staccato": "E4A2 E4A3",
    "tenuto": "E4A4 E4A5",
    "staccatissimo": "E4A6 E4A7 E4A8 E4A9 E4AA E4AB",
    "marcato": "E4AC E4AD",
    "fermata": "E4C0 E4C1",
    "breath": "E4CE",
    "trill": "E566",
    "turn": "E567 E568",
    "inverted_mordent": "E56C E56E",
    "mordent": "E56D E5BD",
    "down_bow": "E610 E611",
    "up_bow": "E612 E613",
    "harmonic": "E614",
    "pedal_down": "E650",
    "pedal_up": "E655",
    "segno": "E047",
    "coda": "E048 E049",
    "bar_repeat": "E500",
    "two_bar_repeat": "E501",
    "four_bar_repeat": "E502",
    "beat_repeat": "E504",
    "time_plus": "E08C E08D",
    "stopped": "E5E5 E633",
    "caesura": "E4D1 E4D2 E4D4",
    "octave_8": "E510 E511 E512 E513 E51C",
    "octave_15": "E514 E515 E516 E51D",
}


def _code(first: int, offset: int) -> str:
    return f"{first + offset:04X}"


TIME_DIGITS = [_code(0xE080, digit) for digit in range(10)]
TUPLET_DIGITS = [_code(0xE880, digit) for digit in range(10)]
FINGERINGS = [_code(0xED10, digit) for digit in range(6)]
RESTS = {_code(0xE4E2, i): value for i, value in enumerate(VALUES)} | {"E4F4": "whole", "E4F5": "half"}
METRONOME_NOTES = {
    _code(first, offset): value
    for first in (0xE1D0, 0xECA0)
    for offset, value in zip((2, 3, 5, 7, 9), VALUES[1:], strict=False)
}
METRONOME_DOTS = ("E1E7", "ECB7")

SIGNS: dict[str, dict[str, Label]] = {
    **{code: {"kind": kind} for kind, codes in _PLAIN.items() for code in codes.split()},
    **{code: {"kind": "dynamic", "dynamic": letters} for code, letters in DYNAMICS.items()},
    **{code: {"kind": "time_digit", "digit": i} for i, code in enumerate(TIME_DIGITS)},
    **{code: {"kind": "tuplet_digit", "digit": i} for i, code in enumerate(TUPLET_DIGITS)},
    **{code: {"kind": "fingering", "digit": i} for i, code in enumerate(FINGERINGS)},
}
