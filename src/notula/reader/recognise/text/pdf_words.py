"""Gather the characters of a PDF into words, and tell them from its music. Lengths are in staff spaces."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, pairwise
from statistics import median

import cv2
import numpy as np

from notula.notation.vocabulary import SPACE
from notula.reader.geometry import Area, Point
from notula.reader.recognise.files.document import UNKNOWN, PdfCharacter
from notula.reader.recognise.normalise import UprightImage
from notula.reader.recognise.staff_lines import StaffLine
from notula.reader.recognise.text.pdf_accents import with_accents

Word = list[PdfCharacter]

_ROOTS = "ABCDEFG"
_NO_WORDS = {*_ROOTS, *"HRLK"}
_ON_A_STAFF = 2.1  # from its middle line
_MUSIC_FONT = 0.3  # the share of a font's signs that stand on staves, above which it draws music
_FEWEST_SPACED_LETTERS, _SPACED_SHARE = 4, 0.7  # of a phrase's pieces, so many stand alone if it is letter-spaced
_SIDEWAYS = 0.6  # of a letter's room, to the left of its origin; the tail of an italic f takes less
_FAINTEST_INK = 0.15  # a character with none as dark as this is white, or covered
# In ems.
_LETTER_HEIGHTS = (0.3, 1.2)  # if a font's usual letter is outside these, the size that it claims is false
_USUAL_LETTER = 0.6
_WIDEST_GAP, _MOST_OVERLAP = 0.11, 0.45  # between two letters of a word; a blank is 0.25 wide
_SAME_BASELINE = 0.12
_WIDEST_SPACING, _WIDEST_SPACED_BLANK = 0.6, 1.5  # in a heading whose letters are set apart
_WIDEST_GAP_TO_A_SIGN = 0.3  # from a chord symbol's letter to its flat or its figures
_SIGN_RISE = (-0.1, 1.15)  # from that letter's baseline up to their middle
_NEXT_LINE = 0.7  # what stands this high at full size is no raised figure, but such as a metronome mark
_TALLEST_SIGN = 1.5
_SMALLER = 0.9  # raised figures are less than this share of their letter's size


def find_words(characters: Sequence[PdfCharacter], image: UprightImage, staves: Sequence[StaffLine]) -> list[Word]:
    """On the upright page. A musical sign is kept only as part of a word, where it is UNKNOWN."""
    upright = _upright(characters, image)
    on_staves = _on_staves(upright, staves)
    music_fonts = _music_fonts(upright, on_staves)
    clear = [own for own, on in zip(upright, on_staves, strict=True) if not on and _is_inked(own, image)]
    letters = _with_true_sizes([own for own in clear if own.font not in music_fonts and not _is_sideways(own)])
    signs = [[own if own.text in "♭♮♯" else own._replace(text=UNKNOWN)] for own in clear if own.font in music_fonts]
    return _with_signs(_spaced_words_joined(_runs(with_accents(_drawn_once(letters)))), signs)


def text_of(word: Word) -> str:
    return "".join(character.text for character in word)


def _upright(characters: Sequence[PdfCharacter], image: UprightImage) -> list[PdfCharacter]:
    matrix, zoom = cv2.invertAffineTransform(image.transform.matrix), image.transform.pixels_a_space
    places = np.reshape([(*own.origin, *own.ink, *own.room) for own in characters], (-1, 5, 2))
    places = places @ matrix[:, :2].T + matrix[:, 2]
    origins = places[:, 0].tolist()
    inks, rooms = (np.sort(corners, axis=1).reshape(-1, 4).tolist() for corners in (places[:, 1:3], places[:, 3:]))
    return [
        PdfCharacter(own.text, own.font, own.size / zoom, Point(*origin), Area(*ink), Area(*room))
        for own, origin, ink, room in zip(characters, origins, inks, rooms, strict=True)
    ]


def _on_staves(characters: list[PdfCharacter], staves: Sequence[StaffLine]) -> list[bool]:
    xs, ys = np.reshape([own.ink.centre for own in characters], (-1, 2)).T
    on = np.zeros(len(characters), bool)
    for staff in staves:
        level = abs(ys - np.interp(xs, staff.xs, staff.ys)) < _ON_A_STAFF * staff.space
        on |= level & (staff.left < xs) & (xs < staff.right)
    return list(on)


def _music_fonts(characters: list[PdfCharacter], on_staves: list[bool]) -> set[int]:
    """Their names tell nothing, since many are made up. Figures are not counted: frets are in a font for words."""
    places = defaultdict(list)
    for own, on in zip(characters, on_staves, strict=True):
        if not own.text.isdigit():
            places[own.font].append(on)
    return {font for font, on in places.items() if sum(on) > _MUSIC_FONT * len(on)}


def _is_inked(character: PdfCharacter, image: UprightImage) -> bool:
    left, top, right, bottom = (max(0, int(side * SPACE)) for side in character.ink)
    return bool(image.ink[top : bottom + 1, left : right + 1].max(initial=0) > _FAINTEST_INK)


def _is_sideways(letter: PdfCharacter) -> bool:
    """As some programs set the names before their staves. A level letter's room begins at its origin."""
    return letter.origin.x - letter.room.left > _SIDEWAYS * letter.room.width > 0 and letter.text.isalpha()


def _with_true_sizes(letters: list[PdfCharacter]) -> list[PdfCharacter]:
    """A font that the PDF draws by itself (type 3) has a scale of its own."""
    heights = defaultdict(list)
    letters = [own for own in letters if own.size > 0 and own.ink.height > 0]
    for own in letters:
        if own.text.isalnum():
            heights[own.font].append(own.ink.height / own.size)
    least, most = _LETTER_HEIGHTS
    usual = {font: median(own) for font, own in heights.items()}
    scales = {font: height / _USUAL_LETTER for font, height in usual.items() if not least < height < most}
    return [own._replace(size=own.size * scales[own.font]) if own.font in scales else own for own in letters]


def _drawn_once(letters: list[PdfCharacter]) -> list[PdfCharacter]:
    """Two voices may each draw a syllable in one place. The two letters of an "ff" share theirs too, but in a row."""
    kept, first_at = [], dict[tuple[str, float, float], int]()
    for number, own in enumerate(letters):
        first = first_at.setdefault((own.text, round(own.origin.x, 1), round(own.origin.y, 1)), number)
        if first == number or (first == number - 1 and own.text == "f"):
            kept.append(own)
    return kept


def _runs(letters: list[PdfCharacter]) -> list[Word]:
    """Letters that touch on one baseline. A PDF may draw them in any order."""
    baselines: list[list[PdfCharacter]] = []
    for own in sorted(letters, key=lambda own: own.origin.y):
        if not baselines or own.origin.y - baselines[-1][-1].origin.y > _SAME_BASELINE * own.size:
            baselines.append([])
        baselines[-1].append(own)
    place = {own: number for number, own in reversed(list(enumerate(letters)))}
    in_order = [own for row in baselines for own in sorted(row, key=lambda own: (own.origin.x, place[own]))]
    return [list(chain(*run)) for run in _joined([[own] for own in in_order], _WIDEST_GAP)]


def _gap(first: PdfCharacter, second: PdfCharacter) -> float:
    """In ems."""
    return (second.origin.x - first.room.right) / max(first.size, second.size)


def _touches(first: PdfCharacter, second: PdfCharacter, widest_gap: float) -> bool:
    in_a_ligature = first.origin == second.origin
    level = abs(first.origin.y - second.origin.y) < _SAME_BASELINE * max(first.size, second.size)
    return in_a_ligature or (level and -_MOST_OVERLAP < _gap(first, second) < widest_gap)


def _joined(pieces: list[Word], widest_gap: float) -> list[list[Word]]:
    groups: list[list[Word]] = []
    for piece in pieces:
        if groups and _touches(groups[-1][-1][-1], piece[0], widest_gap):
            groups[-1].append(piece)
        else:
            groups.append([piece])
    return groups


def _spaced_words_joined(runs: list[Word]) -> list[Word]:
    """In a letter-spaced phrase, only a gap that is wider than the usual one is a blank."""
    words = []
    for phrase in _joined(runs, _WIDEST_SPACED_BLANK):
        if spacing := _letter_spacing(phrase):
            words += [list(chain(*word)) for word in _joined(phrase, spacing + _WIDEST_GAP)]
        else:
            words += phrase
    return words


def _letter_spacing(phrase: list[Word]) -> float | None:
    """Only a heading has it. Names of notes, a drummer's R and L, and Chinese syllables may stand as close."""
    alone = [text for text in map(text_of, phrase) if len(text) == 1 and text.upper() != text.lower()]
    if len(alone) < max(_FEWEST_SPACED_LETTERS, _SPACED_SHARE * len(phrase)):
        return None
    if {text.upper() for text in alone} <= _NO_WORDS or "".join(map(text_of, phrase)).islower():
        return None
    spacing = median(_gap(first[-1], second[0]) for first, second in pairwise(phrase))
    return spacing if spacing < _WIDEST_SPACING else None


def _with_signs(runs: list[Word], signs: list[Word]) -> list[Word]:
    """Join to each word the accidentals and raised figures that follow it, and what follows those."""
    words: list[Word] = []
    unfinished: list[Word] = []  # those that reach as far right as this
    pieces = [(run, False) for run in runs] + [(sign, True) for sign in signs]
    for piece, is_sign in sorted(pieces, key=lambda piece: piece[0][0].ink.left):
        left = piece[0].ink.left
        unfinished = [word for word in unfinished if left - _right(word) < _WIDEST_GAP_TO_A_SIGN * word[0].size]
        if word := next((word for word in unfinished if _goes_on(word, piece, is_sign=is_sign)), None):
            word.extend(piece)
        elif not is_sign and text_of(piece).strip(UNKNOWN):
            words.append(list(piece))
            unfinished.append(words[-1])
    return words


def _right(word: Word) -> float:
    return max(own.ink.right for own in word)


def _goes_on(word: Word, piece: Word, *, is_sign: bool) -> bool:
    first, last, start = word[0], word[-1], piece[0]
    lowest, highest = _SIGN_RISE
    beside = (
        start.ink.left > first.ink.centre.x and lowest < (first.origin.y - start.ink.centre.y) / first.size < highest
    )
    if not beside or not first.text.isalpha() or start.ink.height > _TALLEST_SIGN * first.size:
        return False
    # Music fonts keep their flat under the letter b.
    is_a_flat = start.text == "b" and start.font != first.font and first.text in _ROOTS and not last.text.islower()
    if is_sign or is_a_flat or start.text in f"{UNKNOWN}♭♮♯":
        return True
    level = abs(start.origin.y - first.origin.y) < _SAME_BASELINE * first.size
    if not level:
        of_the_line_above = first.origin.y - start.origin.y > _NEXT_LINE * first.size
        return start.size < _SMALLER * first.size or not (start.text.isalpha() or of_the_line_above)
    after_a_sign = last.text in f"{UNKNOWN}♭♮♯/" or abs(last.origin.y - first.origin.y) > _SAME_BASELINE * first.size
    after_a_sign |= last.text in "b#" and last.font != first.font
    return after_a_sign and (last.text == "/" or not start.text.isupper() or start.text == "M")
