"""Tell which rows of text are sung, and to which staff, and give their syllables to its notes."""

import re
from dataclasses import dataclass, field

from notula.notation.chord_spelling import Naming, namings_of
from notula.reader.geometry import Area
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.text.common import Place, TextPage, symbols_within
from notula.reader.layout.text.credits import credited, is_a_notice
from notula.reader.layout.text.sung_words import divide_into_words
from notula.reader.layout.text.syllables import share_out
from notula.reader.layout.text.terms import is_instruction
from notula.reader.layout.text.verse_fit import (
    FEWEST_UNMARKED,
    GOOD_FIT,
    WORST_FIT,
    Verse,
    is_prose,
    note_costs,
    singable,
)
from notula.reader.layout.text.verses import completed, find_rows
from notula.reader.recognise.text.blots import holds
from notula.reader.recognise.text.lines import Style, TextLine, TextPatch
from notula.reader.recognise.text.reader import in_reading_order
from notula.reader.recognise.text.scripts import coverage
from notula.reader.record import SeenSyllable

_MOST_NOTES = 200  # on one staff; more is noise
_LEGIBLE = 0.7  # the mean probability of a verse's letters, times the share of it that they cover
_HALF_A_LETTER = 0.5
_LETTER_REACH = 1.1  # up and down, in heights of the row
_SHORTEST_UNREAD = 10.0  # staff spaces of text, for a row that cannot be read to be worth a warning
# From the staff's middle line, and then from verse to verse.
_FARTHEST_FIRST_VERSE, _FARTHEST_NEXT_VERSE = 11.0, 6.0
_LINE_SPACING = 2.8  # at most, in heights of the text
_NEARER_THE_NEXT = 0.75  # a row this much nearer to the next system is likelier that one's


# A line is prose if more than this share of its letters finds no note, or is figures.
_MOST_LOST, _MOST_FIGURES = 0.3, 0.08
_CLEARLY_BETTER = 0.25  # misfits for each syllable, by which a row must suit another staff more
_LEAST_SUNG = 0.35  # the share of a staff's notes with a syllable, for a row that nothing else marks as lyrics
_VERSE_NUMBER = re.compile(r"\b\d\d?[.)]|^\d\d?(?![A-Za-z])")
_LONGEST_LABEL = 20  # characters of a credit before its colon


@dataclass
class Lyrics:
    """Those of a page."""

    found: dict[LinkedSystem, Attachments]
    patches: list[TextPatch]  # that are left


def find_lyrics(page: TextPage, patches: list[TextPatch], spans: dict[LinkedSystem, Attachments], ids: Ids) -> Lyrics:
    """`spans` holds each system's slurs and ties, which tell where a syllable is held."""
    finder = _Finder(page, spans, Lyrics({system: Attachments() for system in page.systems}, patches))
    finder.survey()
    under = {place: finder.verses(place, above=False) for place in page.places}
    over = {place: finder.verses(place, above=True)[::-1] for place in page.places}
    for place in page.places:
        # With words on both sides, those under the staff are the lower voice's.
        if over[place]:
            under[place] = [finder.fit(own.row, place, upper_voice=False) or own for own in under[place]]
        for verses, above in ((over[place], True), (under[place], False)):
            for number, verse in enumerate(verses, 1):
                finder.lyrics.found[place.system] += _attach(verse, number, ids, above=above)
    return finder.lyrics


@dataclass
class _Finder:
    page: TextPage
    spans: dict[LinkedSystem, Attachments]
    lyrics: Lyrics
    in_a_song: bool = False
    _lines: dict[tuple[TextPatch, ...], TextLine] = field(default_factory=dict)  # each row, completed
    _taken: list[TextLine] = field(default_factory=list)
    _styles: set[Style] = field(default_factory=set)  # of the verses so far

    def survey(self) -> None:
        """See whether the page is a song. Its first verse may be too short to tell."""
        for place in self.page.places:
            for row in find_rows(self.page, place, self.lyrics.patches, above=False)[:1]:
                verse = self.fit(row, place) if self._is_worth_reading(row, above=False) else None
                if verse and self._is_sung(verse, place, above=False, follows=False):
                    self.in_a_song = True
                    self._styles.add(row.patches[0].style)
                    return

    def _line_of(self, row: TextLine, place: Place) -> TextLine:
        if tuple(row.patches) not in self._lines:
            self._lines[tuple(row.patches)] = completed(row, self.page, place.line)
        return self._lines[tuple(row.patches)]

    def verses(self, place: Place, *, above: bool) -> list[Verse]:
        """The nearest first."""
        verses: list[Verse] = []
        farthest = _FARTHEST_FIRST_VERSE
        for row in find_rows(self.page, place, self.lyrics.patches, above=above):
            drop = abs(place.height(row.patches[0]))
            if drop > farthest or not self._is_worth_reading(row, above=above):
                continue
            if self._is_taken(self._line_of(row, place)):
                continue
            verse = self.fit(row, place)
            if verse is None and not above and self._is_unread(row, place):
                farthest = drop + _FARTHEST_NEXT_VERSE
            elif verse and self._is_sung(
                verse, place, above=above, follows=bool(verses) and _follows(verses[-1], verse)
            ):
                verses.append(verse)
                self._take(verse.line)
                self.in_a_song, farthest = True, drop + _FARTHEST_NEXT_VERSE
        return verses

    def fit(self, row: TextLine, place: Place, *, upper_voice: bool = True) -> Verse | None:
        """Nothing if the row cannot be read."""
        line, reader = self._line_of(row, place), self.page.reader
        text = reader.read(line)
        if not line.is_own_text and text.probability * min(1, coverage(line, text) / _LEGIBLE) < _LEGIBLE:
            return None
        words = divide_into_words(text, line, reader.image.ink, margin=place.line.right)
        events = [own for own in place.system.events if own.event.staff == place.staff]
        notes = singable(events, upper_voice=upper_voice)[:_MOST_NOTES]
        costs = note_costs(notes, place.system, self.spans[place.system])
        return Verse(row, line, words, notes, share_out(words, costs, exact=line.is_own_text))

    def _is_worth_reading(self, row: TextLine, *, above: bool) -> bool:
        if row.is_own_text or row.role == "lyric":
            return True
        # A second language in italics looks like words for the player.
        return not above and (self.page.reader.script.is_square or self.in_a_song)

    def _is_sung(self, verse: Verse, place: Place, *, above: bool, follows: bool) -> bool:
        text = self.page.reader.read(verse.line).text
        figures = sum(map(str.isdigit, _VERSE_NUMBER.sub("", text)))
        if not verse.syllables or verse.lost > _MOST_LOST or figures > _MOST_FIGURES * len(text):
            return False
        if not above and self._is_the_next_staffs(verse, place, follows=follows):
            return False
        is_a_tight_verse = self._is_in_a_sung_font(verse) and place != self.page.places[-1]  # and not a footer
        if (is_prose(verse, text) and not is_a_tight_verse) or (":" in text[:_LONGEST_LABEL] and credited(text)):
            return False
        if is_a_notice(text) or _are_chord_names(text.split()):  # a table for the capo has those
            return False
        fills_the_line = len(verse.syllables) >= max(FEWEST_UNMARKED, _LEAST_SUNG * len(verse.notes))
        if verse.row.role == "lyric" and not above and (self.in_a_song or fills_the_line or text.count("-") > 1):
            is_expected = verse.has_hyphens or self.in_a_song
            return is_expected or verse.misfit <= WORST_FIT
        if is_instruction(text) and not verse.has_hyphens:
            return False
        like_the_others = self._is_in_a_sung_font(verse) and (not above or len(verse.syllables) >= FEWEST_UNMARKED)
        worst = WORST_FIT if verse.has_hyphens or follows else GOOD_FIT
        return (fills_the_line or like_the_others) and verse.misfit <= worst

    def _is_in_a_sung_font(self, verse: Verse) -> bool:
        return verse.row.is_own_text and verse.row.patches[0].style in self._styles

    def _is_the_next_staffs(self, verse: Verse, place: Place, *, follows: bool) -> bool:
        first = verse.row.patches[0]
        lower = self.page.staff_beside(first.centre, first.y, above=True)
        if lower is None or lower.height(first) > -_NEARER_THE_NEXT * place.height(first):
            return False
        other = None if follows and verse.misfit <= WORST_FIT else self.fit(verse.row, lower)
        if other and other.misfit < verse.misfit - _CLEARLY_BETTER:
            return True
        return lower.system is not place.system and not follows and verse.misfit > GOOD_FIT

    def _is_unread(self, row: TextLine, place: Place) -> bool:
        """Whether it is a verse that cannot be read. Its letters must then not be taken for anything else."""
        line = self._line_of(row, place)
        if line.inked_width < _SHORTEST_UNREAD or row.role != "lyric":
            return False
        self.lyrics.found[place.system].unread_text.append(line.area)
        self._take(line)
        return True

    def _is_taken(self, line: TextLine) -> bool:
        """The upper and the lower halves of square characters may each be found as a row."""
        return any(holds(other.area, *line.area.centre) for other in self._taken if not line.is_own_text)

    def _take(self, line: TextLine) -> None:
        reach = _LETTER_REACH * line.height
        self._taken.append(line)
        self._styles.update(patch.style for patch in line.patches)
        self.lyrics.patches = [
            patch
            for patch in self.lyrics.patches
            if patch not in line.patches
            if patch.characters
            or abs(patch.y - line.y_at(patch.left)) > reach
            or not line.left < patch.centre < line.right
        ]
        for system in self.page.systems:
            for patch in line.patches:
                left, right = patch.left - _HALF_A_LETTER / 2, patch.right + _HALF_A_LETTER / 2
                self.lyrics.found[system].letters |= symbols_within(system, left, right, patch.y, reach)


def _are_chord_names(words: list[str]) -> bool:
    return 2 * sum(Naming.ENGLISH in namings_of(word) for word in words) > max(len(words), FEWEST_UNMARKED)


def _follows(first: Verse, second: Verse) -> bool:
    """Whether they are lines of one block."""
    return abs(second.line.y - first.line.y_at(second.line.area.centre.x)) < _LINE_SPACING * second.line.height


def _attach(verse: Verse, number: int, ids: Ids, *, above: bool) -> Attachments:
    found, line = Attachments(), verse.line
    for sung in verse.syllables:
        y, text = line.y_at(sung.left), in_reading_order(sung.text)
        area = Area(sung.left - _HALF_A_LETTER, y - line.height, sung.right + _HALF_A_LETTER, y + line.height)
        syllable = SeenSyllable(ids.new(), area, sung.probability, text, number, sung.hyphen, sung.held, above)
        found.syllables.append((verse.notes[sung.note].event, syllable))
    return found
