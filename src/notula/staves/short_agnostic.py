"""The agnostic encoding with the short spellings of Vlach's thesis: `Nq/6` for `note.quarter-L3`.

Line n is written as 2n, and the space *above* it as 2n - 1. So the numbers are names, not heights.
"""

from notula.staves.symbols import LENGTHS

_LETTER_OF_LENGTH = dict(zip(LENGTHS, "QDWHqESTsh", strict=True))
_BEAMS = {f"beamed{side}{count}": f"{side[0]}{count}" for side in ("Left", "Right", "Both") for count in range(6)}
_SHORT_SHAPES = {
    "accidental.flat": "b",
    "accidental.natural": "\\",
    "accidental.sharp": "#",
    "barline": "|",
    "clef.C": "c",
    "clef.F": "f",
    "clef.G": "g",
    "dot": ".",
    "fermata.above": "^",
    "metersign.C": "<",
    "metersign.C/": ">",
    "multirest": "m",
    "slur.end": "e",
    "slur.start": "s",
    **{f"note.{name}": f"N{short}" for name, short in (_LETTER_OF_LENGTH | _BEAMS).items()},
    **{f"gracenote.{name}": f"G{short}" for name, short in (_LETTER_OF_LENGTH | _BEAMS).items()},
    **{f"rest.{name}": f"r{letter}" for name, letter in _LETTER_OF_LENGTH.items()},
    # PrIMuS has none of these, so the thesis does not spell them.
    "accidental.double_flat": "bb",
    "accidental.double_sharp": "##",
    "fermata.below": "v",
}
_FULL_SHAPES = {short: full for full, short in _SHORT_SHAPES.items()}
_USUAL_PLACES = {"|": "L1", "^": "S6", "<": "L3", ">": "L3", "m": "L3"}  # these go without saying


def shortened(token: str) -> str:
    shape, _, place = token.partition("-")
    short = _SHORT_SHAPES.get(shape) or shape.removeprefix("digit.")
    if _USUAL_PLACES.get(short) == place:
        return short
    return f"{short}/{2 * int(place[1:]) - (place[0] == 'S')}"


def lengthened(token: str) -> str:
    """The full token, or nothing if this is not a short one."""
    if token in _USUAL_PLACES:
        return f"{_FULL_SHAPES[token]}-{_USUAL_PLACES[token]}"
    short, _, number = token.partition("/")
    shape = f"digit.{short}" if _is_number(short) else _FULL_SHAPES.get(short)
    if not shape or not _is_number(number.removeprefix("-"), most_digits=2):
        return ""
    line, in_space = (int(number) + 1) // 2, int(number) % 2
    return f"{shape}-{'S' if in_space else 'L'}{line}"


def _is_number(text: str, most_digits: int = 3) -> bool:
    return text.isascii() and text.isdigit() and len(text) <= most_digits
