"""A row of text laid against a staff's notes, and how well it fits them."""

from itertools import pairwise
from typing import NamedTuple

from notula.reader.layout.chords import LinkedEvent
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.text.syllables import SingableNote, Sung, Word, breaks
from notula.reader.recognise.text.lines import TextLine
from notula.reader.record import Beams

_SAME_COLUMN = 1.3  # for the notes of two voices

# The costs of a note with no syllable, and of one with a syllable.
_SILENT, _SILENT_IN_A_MELISMA = 2.2, 0.2
_SUNG_UNDER_A_SLUR, _SUNG_WHEN_TIED = 0.7, 2.5

_FEWEST_HYPHENS = 0.1  # for each word; with fewer, a doubtful verse must fit its notes well
WORST_FIT, GOOD_FIT = 0.6, 0.35  # misfits for each syllable
_OFF_ITS_NOTE = 0.9  # a syllable this far from its note is a misfit
FEWEST_UNMARKED = 3  # syllables in a row that nothing but its fit marks as lyrics
_MOST_CROWDED_NOTES = 1.25  # for each syllable
_BLANK = 2.2  # between the letters on either side, in heights of the text; prose has no wider ones
_EVENLY_SET = 0.8  # the share of such blanks in a line of prose


class Verse(NamedTuple):
    row: TextLine  # as it was found
    line: TextLine  # and completed
    words: list[Word]
    notes: list[LinkedEvent]
    syllables: list[Sung]

    @property
    def lost(self) -> float:
        """The share of its characters that find no note."""
        placed = sum(len(syllable.text) for syllable in self.syllables)
        return max(0, 1 - placed / sum(len(word.characters) for word in self.words))

    @property
    def has_hyphens(self) -> bool:
        return sum(word.hyphen or word.held for word in self.words) >= _FEWEST_HYPHENS * len(self.words)

    @property
    def misfit(self) -> float:
        """What is amiss for each syllable. A footnote or an imprint takes no notice of the notes."""
        if not self.syllables:
            return float("inf")
        crowded = sum(len(breaks(syllable.text)) for syllable in self.syllables)
        unasked = sum(syllable.divided for syllable in self.syllables)
        astray = sum(syllable.miss > _OFF_ITS_NOTE for syllable in self.syllables)
        silent = sum(syllable.silent_before for syllable in self.syllables[1:])
        return (crowded + unasked + astray + silent) / len(self.syllables) + 2 * self.lost


def is_prose(verse: Verse, text: str) -> bool:
    """Lyrics are set as evenly as prose only where they crowd each other, and then each note has a syllable."""
    gaps = [after.characters[0].x - word.characters[-1].x for word, after in pairwise(verse.words)]
    blanks = sum(gap < _BLANK * verse.line.height for gap in gaps)
    is_even = len(gaps) >= FEWEST_UNMARKED and blanks > _EVENLY_SET * len(gaps)
    notes = verse.syllables[-1].note - verse.syllables[0].note + 1
    ignores_the_notes = verse.misfit > WORST_FIT or notes > _MOST_CROWDED_NOTES * len(verse.syllables)
    return is_even and ignores_the_notes and text.count("-") < _FEWEST_HYPHENS * len(verse.words)


def singable(events: list[LinkedEvent], *, upper_voice: bool) -> list[LinkedEvent]:
    """One note for each column: that of the voice asked for, where there are two."""
    notes: list[LinkedEvent] = []
    for own in (own for own in events if own.event.heads and own.event.smallness < 0):
        last = notes[-1].event if notes else None
        if last and own.event.x - last.x < _SAME_COLUMN and own.event.stem != last.stem:
            upper, lower = sorted((notes[-1], own), key=lambda note: note.event.top)
            notes[-1] = upper if upper_voice else lower
        else:
            notes.append(own)
    return notes


def note_costs(notes: list[LinkedEvent], system: LinkedSystem, spans: Attachments) -> list[SingableNote]:
    beamed = {event for bar in system.bars for event in Beams(bar.events).before}
    costs, open_slurs = [], 0
    for note in notes:
        event = note.event
        tied = all(spans.tie_in.get(head.id, head.tie_in) > 0.5 for head in event.heads)
        silence = _SILENT_IN_A_MELISMA if tied or open_slurs or event in beamed else _SILENT
        speech = _SUNG_WHEN_TIED if tied else _SUNG_UNDER_A_SLUR if open_slurs else 0.0
        costs.append(SingableNote(note.x, silence, speech))
        change = sum((slur.first == event.id) - (slur.last == event.id) for slur in spans.slurs)
        open_slurs = max(0, open_slurs + change)
    return costs
