"""Read the verses under a staff, and give their syllables to its notes."""

import numpy as np

from notula.reader.geometry import Area
from notula.reader.layout.chords import LinkedEvent
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.text.common import symbols_within
from notula.reader.layout.text.sung_words import divide_into_words
from notula.reader.layout.text.syllables import SingableNote, Sung, Word, breaks, share_out
from notula.reader.recognise.text.lines import ROLES, TextLine, TextPatch
from notula.reader.recognise.text.reader import TextReader
from notula.reader.recognise.text.strokes import has_upright
from notula.reader.record import Beams, SeenSyllable

_MOST_NOTES = 200  # on one staff; more is noise
_SAME_COLUMN = 1.3  # for the notes of two voices
_LEGIBLE = 0.6  # the mean probability of a verse's letters
_HALF_A_LETTER = 0.5
_BESIDE_A_WORD = 0.3  # a note this near a word is under it
_LETTER_REACH = 0.9  # up and down

# The costs of a note with no syllable, and of one with a syllable.
_SILENT, _SILENT_IN_A_MELISMA = 2.2, 0.2
_SUNG_UNDER_A_SLUR, _SUNG_WHEN_TIED = 0.7, 2.5

# A line is prose if more than this share of its letters finds no note, or is figures.
_MOST_LOST, _MOST_FIGURES = 0.3, 0.08
_FEWEST_HYPHENS = 0.1  # for each word; with fewer, a page's first verse must fit its notes well
_WORST_FIT = 0.6  # misfits for each syllable


def read_lyrics(
    system: LinkedSystem,
    staff: int,
    verses: list[TextLine],
    spans: Attachments,
    reader: TextReader,
    ids: Ids,
    *,
    in_a_song: bool,
) -> tuple[Attachments, set[TextPatch]]:
    """The syllables, and the patches of the lines that turned out to be sung."""
    found, sung_patches = Attachments(), set[TextPatch]()
    if not verses:
        return found, sung_patches
    notes = _singable([own for own in system.events if own.event.staff == staff])[:_MOST_NOTES]
    costs = _note_costs(notes, system, spans)
    number = 0
    for verse in verses:
        line = _with_lone_letters(verse, [note.x for note in notes], reader)
        text = reader.read(line)
        words = divide_into_words(text, line, reader.image.ink, margin=system.staves[staff].right)
        if text.probability < _LEGIBLE or not words:
            continue
        syllables = share_out(words, costs)
        if _is_prose(words, syllables, in_a_song=in_a_song):
            continue
        number += 1
        sung_patches.update(verse.patches)
        for patch in line.patches:
            found.letters |= symbols_within(system, patch.left, patch.right, patch.y, _LETTER_REACH)
        for sung in syllables:
            y = line.y_at(sung.left)
            area = Area(sung.left - _HALF_A_LETTER, y - line.height, sung.right + _HALF_A_LETTER, y + line.height)
            syllable = SeenSyllable(ids.new(), area, text.probability, sung.text, number, sung.hyphen, sung.held)
            found.syllables.append((notes[sung.note].event, syllable))
    return found, sung_patches


def _singable(events: list[LinkedEvent]) -> list[LinkedEvent]:
    """One note for each column, the upper voice's where there are two."""
    notes: list[LinkedEvent] = []
    for own in (own for own in events if own.event.heads and own.event.smallness < 0):
        last = notes[-1].event if notes else None
        if last and own.event.x - last.x < _SAME_COLUMN and own.event.stem != last.stem:
            notes[-1] = min(notes[-1], own, key=lambda note: note.event.top)
        else:
            notes.append(own)
    return notes


def _note_costs(notes: list[LinkedEvent], system: LinkedSystem, spans: Attachments) -> list[SingableNote]:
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


def _with_lone_letters(line: TextLine, notes: list[float], reader: TextReader) -> TextLine:
    """The word "I" is too thin for the detector to call it text."""
    patches = list(line.patches)
    for x in notes:
        has_word = any(patch.left - _BESIDE_A_WORD < x < patch.right + _BESIDE_A_WORD for patch in patches)
        if not has_word and has_upright(reader.image.ink, x, y := line.y_at(x), line.height):
            patches.append(TextPatch(x - _HALF_A_LETTER, x + _HALF_A_LETTER, y, line.height, np.zeros(len(ROLES))))
    return TextLine(sorted(patches, key=lambda patch: patch.left))


def _is_prose(words: list[Word], syllables: list[Sung], *, in_a_song: bool) -> bool:
    """A footnote or an imprint under the last staff takes no notice of the notes."""
    if not syllables:
        return True
    characters = [character.text for word in words for character in word.characters]
    lost = 1 - sum(len(syllable.text) for syllable in syllables) / len(characters)
    if lost > _MOST_LOST or sum(map(str.isdigit, characters)) / len(characters) > _MOST_FIGURES:
        return True
    if in_a_song or sum(word.hyphen or word.held for word in words) / len(words) >= _FEWEST_HYPHENS:
        return False
    crowded = sum(len(breaks(syllable.text)) for syllable in syllables)
    divided_unasked = max(0, len(syllables) - len(words))
    silent_notes = syllables[-1].note - syllables[0].note + 1 - len(syllables)
    return (crowded + divided_unasked + silent_notes) / len(syllables) + 2 * lost > _WORST_FIT
