"""All the text of a page. Chord symbols are picked out first, then lyrics; the rest is sorted by where it stands."""

from itertools import zip_longest

from notula.reader.layout.ids import Ids
from notula.reader.layout.linked import Attachments, LinkedSystem
from notula.reader.layout.text.chord_symbols import find_chord_symbols
from notula.reader.layout.text.common import by_nearest_system
from notula.reader.layout.text.headings import is_heading, read_headings
from notula.reader.layout.text.lyrics import read_lyrics
from notula.reader.layout.text.part_names import before_the_staves, read_part_names
from notula.reader.layout.text.verses import find_verses
from notula.reader.layout.text.words import read_words
from notula.reader.recognise.recogniser import Recognised
from notula.reader.recognise.text.lines import TextLine, find_patches, join_patches

_WORD_GAP = 1.4  # in heights of the text
_FARTHEST_BELOW = 8.0  # from the last staff's middle, for words that speak to the player
_FOOTNOTE_DROP, _FOOTNOTE_WIDTH = 3.0, 22.0  # a line as low and as long as this, under the last system


def find_text(page: Recognised, spans: dict[LinkedSystem, Attachments], ids: Ids) -> dict[LinkedSystem, Attachments]:
    """`spans` holds each system's slurs and ties, which tell where a syllable is held."""
    if not page.text or not spans:
        return {}
    systems, reader, patches = list(spans), page.text, find_patches(page.output)
    found, taken = find_chord_symbols(by_nearest_system(systems, patches), reader, ids)
    patches = [patch for patch in patches if patch not in taken]

    for system, below in zip_longest(systems, systems[1:]):
        for staff in range(len(system.staves)):
            verses = find_verses(system, staff, below, patches)
            in_a_song = any(own.syllables for own in found.values())
            lyrics, sung = read_lyrics(system, staff, verses, spans[system], reader, ids, in_a_song=in_a_song)
            found[system] += lyrics
            patches = [patch for patch in patches if patch not in sung]

    for system, own in by_nearest_system(systems, patches).items():
        names = before_the_staves(system, own)
        found[system] += read_part_names(system, names, reader, ids)
        first, last = system is systems[0], system is systems[-1]
        headings = []
        for line in join_patches([patch for patch in own if patch not in names], _WORD_GAP):
            if is_heading(system, line, reader, first_on_page=first):
                headings.append(line)
            elif _speaks_to_the_player(system, line, last_on_page=last):
                found[system] += read_words(system, line, reader, ids)
        if system.bars[0].metre or (first and page.page.number == 1):
            found[system] += read_headings(system, headings, reader, ids)
    return found


def _speaks_to_the_player(system: LinkedSystem, line: TextLine, *, last_on_page: bool) -> bool:
    drop = line.y - system.staves[-1].middle(line.left)
    footnote = last_on_page and drop > _FOOTNOTE_DROP and line.width > _FOOTNOTE_WIDTH
    return not footnote and drop < _FARTHEST_BELOW and line.right > system.left + 1
