"""Say what a part's chord symbols mean: how the piece names its notes, and which of two close readings fits it."""

from collections import Counter
from typing import NamedTuple

from notula.notation.chord_spelling import ChordReading, Naming, in_english
from notula.notation.harmony import Harmony, chord_tones
from notula.notation.music import Direction, Measure
from notula.notation.signs import ChordSymbol

# Costs are negative log odds, like those of the readings.
_UNUSUAL_NAMING = 3.0  # for a piece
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
    meanings = {naming: [_meaning(*own, naming, counts) for own in zip(piece, notes, strict=True)] for naming in Naming}

    def cost(naming: Naming) -> float:
        return sum(meaning.cost for meaning in meanings[naming]) + _UNUSUAL_NAMING * (naming is not Naming.ENGLISH)

    for chord, (_, sign) in zip(piece, meanings[min(Naming, key=cost)], strict=True):
        directions = chord.measure.directions
        if sign:
            directions[directions.index(chord.direction)] = chord.direction._replace(sign=sign)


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
