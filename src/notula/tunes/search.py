"""Search an index of tunes, for notes or for words."""

import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from notula.errors import UsageError
from notula.index_folder import reporting_damage
from notula.tunes.alignment import Windows, align, cut_windows
from notula.tunes.candidates import find_candidates, patterns_of
from notula.tunes.entry import SURE, letters_of, places_at
from notula.tunes.notes import Place
from notula.tunes.phrase import Phrase, read_phrase
from notula.tunes.segment import Segment
from notula.tunes.store import open_segments

# A phrase that is in every other piece would else take seconds, and tell nothing.
_MOST_NOTES_COMPARED = 100_000  # candidates times the phrase's notes
_MOST_WORD_MATCHES = 5000
_MOST_LETTERS = 500
_AROUND = 1.5  # staff spaces between a hit's notes and its box
_AROUND_A_HEADING = 12.0  # sideways, since only its middle is kept
_NEW_LINE = 4.0  # staff spaces by which the next note lies back, across the line


class Hit(NamedTuple):
    file: str
    page: int
    bar: int | None  # where it starts; nothing for a title
    part: str
    probability: float
    box: tuple[int, int, int, int] | None  # in the page's pixels, as far as the hit goes on its first line
    title: str


class Found(NamedTuple):
    hits: list[Hit]  # the best of each page, the likeliest first
    complete: bool  # or else there were too many likely places to look at all


class _Match(NamedTuple):
    probability: float
    segment: Segment
    first: int  # in a column of the whole segment
    last: int


class TuneIndex:
    def __init__(self, folder: str | PathLike[str]) -> None:
        self._folder = Path(folder)
        self._segments = open_segments(self._folder)

    def search(self, query: str | PathLike[str] | Phrase, *, limit: int | None = 50) -> Found:
        """Note names, or the name of a MIDI file, a MusicXML file or a picture."""
        phrase = query if isinstance(query, Phrase) else read_phrase(query)
        segments = [segment for segment in self._segments if len(segment.whole.pitches)]
        if not segments:
            return Found([], True)
        count = len(phrase.pitches)
        with reporting_damage(self._folder, zlib.error):
            patterns = patterns_of(phrase.pitches.tolist())
            found, complete = find_candidates(segments, patterns, _MOST_NOTES_COMPARED // count)
            windows = [cut_windows(segment.whole, own, count) for segment, own in zip(segments, found, strict=True)]
            rows, *aligned = align(Windows(*map(np.concatenate, zip(*windows, strict=True))), phrase)
            homes = np.repeat(np.arange(len(segments)), [len(own.starts) for own in found])[rows]
            ranked = np.column_stack([homes, *aligned])[np.argsort(-aligned[0], kind="stable")]
            matches = (_Match(own[1], segments[int(own[0])], int(own[2]), int(own[3])) for own in ranked)
            return Found(list(islice(_hits(matches, words=False), limit)), complete)

    def search_words(self, query: str, *, limit: int | None = 50) -> Found:
        """Words that follow one another in a verse or a title. Case, accents and punctuation do not count."""
        if len(query) > _MOST_LETTERS or not (letters := b"".join(letters_of(query))):
            raise UsageError(f"give some words to search for, in at most {_MOST_LETTERS} letters")
        with reporting_damage(self._folder, zlib.error):
            every = (match for segment in self._segments for match in _word_matches(segment, letters))
            matches = sorted(islice(every, _MOST_WORD_MATCHES), key=lambda match: -match.probability)
            return Found(list(islice(_hits(matches, words=True), limit)), len(matches) < _MOST_WORD_MATCHES)


def _word_matches(segment: Segment, letters: bytes) -> Iterator[_Match]:
    """They start and end where syllables do. The spaces do not count, since a hyphen is easily misread."""
    odds = segment.whole.odds
    for match in re.finditer(re.escape(letters), segment.whole.letters.data):
        start, stop = match.span()
        if odds[start] and odds[stop]:
            yield _Match(min(filter(None, odds[start:stop].tolist())) / SURE, segment, start, stop - 1)


def _hits(matches: Iterable[_Match], *, words: bool) -> Iterator[Hit]:
    seen: set[tuple[str, int]] = set()
    column = "letters" if words else "pitches"
    for probability, segment, first, last in matches:
        number, start = (int(own[0]) for own in segment.owners(column, np.array([first])))
        entry = segment.entry(number)
        if number in segment.dead:
            continue
        packed, count = entry.word_places if words else entry.note_places, len(getattr(entry, column))
        places, about = (
            places_at(packed, count, range(start, min(count, start + last - first + 1))),
            segment.about(number),
        )
        page, bar, part, *_ = places[0]
        if (about.file, page) not in seen:
            seen.add((about.file, page))
            name = "".join(about.parts[part - 1 : part]) or (str(part) if part else "")
            yield Hit(
                about.file, page, bar if part else None, name, round(float(probability), 4), _box(places), about.title
            )


def _box(places: list[Place]) -> tuple[int, int, int, int] | None:
    size, line = places[0].size, places[:1]
    for place in places[1:]:
        if place.page != line[0].page or place.x < line[-1].x - _NEW_LINE * size:
            break
        line.append(place)
    xs, ys = [place.x for place in line], [place.y for place in line]
    aside, upright = round((_AROUND if line[0].part else _AROUND_A_HEADING) * size), round(_AROUND * size)
    return (max(0, min(xs) - aside), max(0, min(ys) - upright), max(xs) + aside, max(ys) + upright) if size else None
