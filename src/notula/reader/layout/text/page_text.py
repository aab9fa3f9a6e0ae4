"""All the text of a page. Tunings, chord symbols and lyrics are picked out in turn; the rest goes by its place."""

from dataclasses import replace
from typing import NamedTuple

from notula.notation.signs import Figures
from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.text.chord_symbols import find_chord_symbols
from notula.reader.layout.text.closing_words import with_words_in_their_bars
from notula.reader.layout.text.common import TextPage, by_nearest_system
from notula.reader.layout.text.credits import credited
from notula.reader.layout.text.figures import read_figures
from notula.reader.layout.text.footer import read_footer
from notula.reader.layout.text.headings import is_heading, read_headings
from notula.reader.layout.text.lyrics import find_lyrics
from notula.reader.layout.text.part_names import before_the_staves, read_name_at_the_top, read_part_names
from notula.reader.layout.text.rehearsal_marks import read_framed_marks
from notula.reader.layout.text.spread_terms import with_spread_terms_joined
from notula.reader.layout.text.tuning_notes import read_tuning
from notula.reader.layout.text.words import read_words
from notula.reader.recognise.recogniser import Recognised
from notula.reader.recognise.text.blots import holds
from notula.reader.recognise.text.characters import LATIN
from notula.reader.recognise.text.lines import TextLine, TextPatch, find_patches, join_patches
from notula.reader.recognise.text.own_text import with_own_words
from notula.reader.recognise.text.pdf_words import find_words
from notula.reader.recognise.text.scripts import choose_script

_WORD_GAP = 1.4  # in heights of the text
_FARTHEST_BELOW = 8.0  # from the last staff's middle, for words that speak to the player
_FOOTNOTE_DROP, _FOOTNOTE_WIDTH = 3.0, 22.0  # a line as low and as long as this, under the last system
_SHORTEST_CREDIT = 10.0

Found = dict[LinkedSystem, Attachments]


class PageText(NamedTuple):
    found: Found
    script: str = ""  # as in a page's record


def find_text(page: Recognised, spans: Found, ids: Ids) -> PageText:
    """`spans` holds each system's slurs and ties, which tell where a syllable is held."""
    if not page.text or not spans:
        return PageText({})
    text, patches = TextPage(list(spans), page.text.in_script(LATIN), page.output), find_patches(page.output)
    if page.own_text:
        words = find_words(page.own_text, text.reader.image, [*page.staves, *page.passed_over])
        patches = with_own_words(patches, words, page.output, text.reader)
    figures = [own.area for found in spans.values() for own in found.directions if isinstance(own.sign, Figures)]
    patches = [patch for patch in patches if not any(holds(area, patch.centre, patch.y) for area in figures)]
    found = _read(text, patches, spans, ids, first_page=page.page.number == 1)
    script = choose_script(text.reader, page.script)
    if script and script != LATIN:
        text = replace(text, reader=text.reader.in_script(script))
        found = _read(text, patches, spans, ids, first_page=page.page.number == 1)
    return PageText(with_words_in_their_bars(with_spread_terms_joined(found)), script.name if script else "")


def _read(page: TextPage, patches: list[TextPatch], spans: Found, ids: Ids, *, first_page: bool) -> Found:
    tunings = {}
    for system in page.systems:
        if _may_begin(page, system, first_page=first_page):
            tunings[system], patches = read_tuning(page, system, patches, ids)
    found, patches = find_chord_symbols(page, patches, ids)
    lyrics = find_lyrics(page, patches, spans, ids)
    is_a_song = any(own.syllables for own in lyrics.found.values())
    for system, own in by_nearest_system(page.systems, lyrics.patches).items():
        found[system] += tunings.get(system, Attachments()) + lyrics.found[system]
        found[system] += _read_the_rest(page, system, own, ids, first_page=first_page, is_a_song=is_a_song)
    return found


def _may_begin(page: TextPage, system: LinkedSystem, *, first_page: bool) -> bool:
    """Whether a piece could start with it."""
    return bool(system.bars[0].metre) or (system is page.systems[0] and first_page)


def _read_the_rest(
    page: TextPage, system: LinkedSystem, patches: list[TextPatch], ids: Ids, *, first_page: bool, is_a_song: bool
) -> Attachments:
    first, last = system is page.systems[0], system is page.systems[-1]
    may_begin = _may_begin(page, system, first_page=first_page)
    names = before_the_staves(system, patches)
    found = read_figures(system, patches, page.reader)
    if first:
        found += read_name_at_the_top(system, patches, page.reader, ids)
    found += read_part_names(system, names, page.reader, ids)
    headings, footer = [], []
    for line in join_patches([patch for patch in patches if patch not in names], _WORD_GAP):
        if is_heading(system, line, page.reader, first_on_page=first, may_begin=may_begin):
            headings.append(line)
        elif _speaks_to_the_player(system, line, last_on_page=last) and not (last and _is_a_credit(page, system, line)):
            found += read_words(page, system, line, ids)
        elif last and line.y > system.staves[-1].middle(line.left):
            footer.append(line)
    found += read_framed_marks(system, found.directions, page.reader, ids)
    if may_begin:
        found += read_headings(system, headings, page.reader, ids)
    if first_page or is_a_song:
        found += read_footer(footer, page.reader, ids, is_a_song=is_a_song)
    return found


def _is_a_credit(page: TextPage, system: LinkedSystem, line: TextLine) -> bool:
    is_below = line.y > system.staves[-1].middle(line.left)
    return is_below and line.width > _SHORTEST_CREDIT and bool(credited(page.reader.read(line).text))


def _speaks_to_the_player(system: LinkedSystem, line: TextLine, *, last_on_page: bool) -> bool:
    drop = line.y - system.staves[-1].middle(line.left)
    footnote = last_on_page and drop > _FOOTNOTE_DROP and line.width > _FOOTNOTE_WIDTH
    return not footnote and drop < _FARTHEST_BELOW and line.right > system.left + 1
