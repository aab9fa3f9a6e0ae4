"""Say what a part's chord symbols mean: how the piece names its notes, and which of two close readings fits it."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from notula.notation.chord_spelling import ChordReading, Naming, in_english, namings_of
from notula.notation.harmony import Harmony, chord_tones, plain
from notula.notation.music import Direction, Measure
from notula.notation.signs import ChordSymbol

# Costs are negative log odds, like those of the readings.
_UNUSUAL_NAMING = 3.0  # for a piece
_ANOTHER_KEY = 6.0  # for a piece whose symbols are in another key than its notes
_NO_SUCH_NAME = 8.0  # for a symbol that means nothing in the piece's naming
_GERMAN_B_FLAT = 4.0  # for a "Bb" where B alone would mean that
_FOREIGN_ROOT, _FOREIGN_TONE = 1.2, 0.3  # that is neither in the key nor among the notes
_ONLY_HERE = 1.0  # for a symbol that the piece has nowhere else
_ALL_NOTES_CLASH = 1.0  # if no note under the symbol is in the chord


class PrintedChord(NamedTuple):
    """A chord symbol in its measure, as yet in its likeliest reading."""

    measure: Measure
    direction: Direction
    rivals: tuple[ChordReading, ...]
    key: int

    @property
    def text(self) -> str:
        return getattr(self.direction.sign, "text", "")


class _Meaning(NamedTuple):
    cost: float
    sign: ChordSymbol | None


def settle_chord_symbols(piece: list[PrintedChord]) -> None:
    """Put each symbol's meaning, with English names, in its place in its measure."""
    if not piece:
        return
    notes = [_notes_under(chord) for chord in piece]
    counts = Counter(chord.text for chord in piece)
    meanings = {}
    for naming in _possible_namings(piece):
        own_notes = zip(_in_the_chords_key(piece, naming), notes, strict=True)
        meanings[naming] = [_meaning(chord, under, naming, counts) for chord, under in own_notes]

    def cost(naming: Naming) -> float:
        return sum(meaning.cost for meaning in meanings[naming]) + _UNUSUAL_NAMING * (naming is not Naming.ENGLISH)

    for chord, (_, sign) in zip(piece, meanings[min(meanings, key=cost)], strict=True):
        directions = chord.measure.directions
        if sign:
            sign = replace(sign, grid=getattr(chord.direction.sign, "grid", None))
            directions[directions.index(chord.direction)] = chord.direction._replace(sign=sign)


def _possible_namings(piece: list[PrintedChord]) -> list[Naming]:
    """German needs a sign: a name that only it has, or else a flat key with no Bb and no sharp among its roots."""
    texts = {chord.text for chord in piece}
    has_german = any(namings_of(text) == [Naming.GERMAN] for text in texts)
    has_flat = any(plain(text).startswith("Bb") for text in texts)
    has_sharp = any(plain(text)[1:2] == "#" for text in texts)
    may_be_german = has_german or (all(chord.key < 0 for chord in piece) and not has_flat and not has_sharp)
    return [naming for naming in Naming if may_be_german or naming is not Naming.GERMAN]


def _in_the_chords_key(piece: list[PrintedChord], naming: Naming) -> list[PrintedChord]:
    """If the symbols are plainly in another key, the signature was misread or they are for a capo."""
    signs = (ChordSymbol.parse(in_english(chord.text, naming) or "") for chord in piece)
    counts = Counter((sign.harmony, chord.key) for sign, chord in zip(signs, piece, strict=True) if sign)

    def cost(shift: int) -> float:
        misfits = (count * _misfit(harmony, key + shift, []) for (harmony, key), count in counts.items())
        return sum(misfits) + _ANOTHER_KEY * bool(shift)

    shift = min(range(12), key=cost)
    return [chord._replace(key=chord.key + shift) for chord in piece]


def _notes_under(chord: PrintedChord) -> list[int]:
    """In semitones above C, up to the measure's next symbol."""
    start = chord.direction.onset
    changes = [own.onset for own in chord.measure.directions if isinstance(own.sign, ChordSymbol) and own.onset > start]
    under = (own for own in chord.measure.chords if own.end > start and all(own.onset < end for end in changes))
    return [head.pitch.midi % 12 for own in under for head in own.heads if not head.unpitched]


def _meaning(chord: PrintedChord, notes: list[int], naming: Naming, counts: Counter[str]) -> _Meaning:
    """`counts` says how often the piece has each symbol. One that it has elsewhere is likelier here too."""
    meanings = []
    for text, cost in (ChordReading(chord.text, 0.0), *chord.rivals):
        if (english := in_english(text, naming)) and (sign := ChordSymbol.parse(english)):
            unique = counts[text] <= (text == chord.text)
            doubled = naming is Naming.GERMAN and text[:2] in ("Bb", "B♭")
            misfit = _misfit(sign.harmony, chord.key, notes) + _ONLY_HERE * unique + _GERMAN_B_FLAT * doubled
            meanings.append(_Meaning(cost + misfit, sign))
    return min(meanings, key=lambda meaning: meaning.cost, default=_Meaning(_NO_SUCH_NAME, None))


def _misfit(harmony: Harmony, key: int, notes: list[int]) -> float:
    scale = {7 * fifths % 12 for fifths in range(key - 1, key + 6)}
    at_home, tones = scale.union(notes), chord_tones(harmony)
    clashing = sum(note not in tones for note in notes) / len(notes) if notes else 0
    foreign_roots = sum(tone.semitone not in at_home for tone in (harmony.root, harmony.bass) if tone)
    return _FOREIGN_ROOT * foreign_roots + _FOREIGN_TONE * len(tones - at_home) + _ALL_NOTES_CLASH * clashing
