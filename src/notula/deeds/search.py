"""Finding pages. AND takes the least of two probabilities, OR the greatest, and NOT the complement."""

import re
from collections.abc import Iterator
from functools import cached_property, reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from notula.arrays import run_starts, spans
from notula.deeds import context
from notula.deeds.formats.spots import NOWHERE, WORD_STEP, Box
from notula.deeds.query import Phrase, Query, Term, parse
from notula.deeds.store import Segment, Spots, Store
from notula.errors import UsageError
from notula.words import set_in_line

MAX_PHRASE_SPOTS = 20_000_000
WORD_GAP = 2.0  # in letters: the widest space between the words of a phrase


class Hit(NamedTuple):
    file: str
    page: str  # empty if the file does not tell of pages
    probability: float
    words: str  # the likeliest match on the page
    box: Box | None
    line: str  # its name, where the index has lines and frames instead of boxes
    context: str = ""  # the match with the words around it


class Results(NamedTuple):
    hits: list[Hit]
    total: int  # before the limit
    unplaced: int  # pages on which a phrase could not be sought


class _Sought(NamedTuple):
    """A phrase of the query, in the index's own words."""

    words: list[np.ndarray]  # for each term, the numbers of the words that it stands for
    gaps: list[int]
    wanted: bool  # false under NOT
    likeliest: dict[Segment, np.ndarray]  # for a single term, the row of its likeliest spot on each page


class _Matches(NamedTuple):
    words: np.ndarray  # (matches, words in the phrase)
    page: np.ndarray
    probability: np.ndarray
    offset: np.ndarray  # of the first word
    places: np.ndarray  # of the last word
    boxes: np.ndarray  # around all the words


class _Evidence(NamedTuple):
    """The likeliest match on a page."""

    probability: float
    words: list[int]
    offset: int
    place: list[int]
    box: list[int]
    segment: Segment


class Index:
    """An index as it was when opened. Any number of searches may run beside an update."""

    def __init__(self, folder: Path) -> None:
        self._store = store = Store.open(folder)
        self._live = store.pages["live"].to_numpy()
        self._placed = store.pages["placed"].to_numpy() & self._live
        self._unplaced = int((self._live & ~self._placed).sum())

    @property
    def outdated_pages(self) -> int:
        """How many were read by the first version, which mended fewer broken words and kept no text."""
        return self._store.pages.filter("live")["fingerprint"].null_count()

    def search(self, query: str, *, threshold: float = 0.0, limit: int | None = 50) -> Results:
        """The pages whose probability is at least `threshold`, the likeliest first."""
        if not 0 <= threshold <= 1:
            raise UsageError("the threshold is a probability, from 0 to 1")
        if limit is not None and limit < 1:
            raise UsageError("the limit must be at least 1")
        sought: list[_Sought] = []
        chances = self._chances(parse(query), True, sought)
        found = np.flatnonzero(self._live & (chances > 0) & (chances >= threshold - 1e-7))
        best = found[np.argsort(-chances[found], kind="stable")[:limit]]
        hits = list(self._hits(best, chances, [phrase for phrase in sought if phrase.wanted]))
        return Results(hits, len(found), self._unplaced * any(len(phrase.words) > 1 for phrase in sought))

    def _hits(self, pages: np.ndarray, chances: np.ndarray, sought: list[_Sought]) -> Iterator[Hit]:
        evidence = self._evidence(pages, sought)
        rebuilt = self._rebuilt_contexts(evidence)
        described = self._store.pages[pages, ["file", "name", "lines"]].iter_rows()
        for page, (file, name, lines) in zip(pages.tolist(), described, strict=True):
            hit = Hit(file, name, round(float(chances[page]), 6), "", None, "")
            if match := evidence.get(page):
                words = set_in_line([self._store.words[word] for word in match.words])
                has_text = match.offset != NOWHERE
                around = context.around(match.segment, match.offset, len(words)) if has_text else rebuilt.get(page, "")
                hit = hit._replace(words=words, context=around)
                left, top, right, bottom = match.box
                if left != NOWHERE:
                    hit = hit._replace(line=lines[top]) if lines else hit._replace(box=(left, top, right, bottom))
            yield hit

    def _marked(self, pages: np.ndarray | list[int]) -> np.ndarray:
        marked = np.zeros(len(self._live), bool)
        marked[pages] = True
        return marked

    def _evidence(self, pages: np.ndarray, sought: list[_Sought]) -> dict[int, _Evidence]:
        evidence: dict[int, _Evidence] = {}
        shown = self._marked(pages)
        for phrase in sought:
            for segment, matches in self._matches(phrase, shown):
                order = np.lexsort((-matches.probability, matches.page))
                rows = order[run_starts(matches.page[order])]
                for words, page, probability, offset, place, box in zip(
                    *(column[rows].tolist() for column in matches), strict=True
                ):
                    if page not in evidence or probability > evidence[page].probability:
                        evidence[page] = _Evidence(probability, words, offset, place, box, segment)
        return evidence

    def _rebuilt_contexts(self, evidence: dict[int, _Evidence]) -> dict[int, str]:
        """For the pages that have places but no text."""
        pages = [page for page, match in evidence.items() if match.offset == NOWHERE and self._placed[page]]
        contexts = {}
        for segment in {evidence[page].segment for page in pages}:
            spots = segment.spots_on(self._marked(pages))
            order = np.argsort(spots.page, kind="stable")
            for rows in np.split(order, run_starts(spots.page[order])[1:]):
                page = int(spots.page[rows[0]])
                contexts[page] = context.around_place(spots.rows(rows), evidence[page].place, self._store.words)
        return contexts

    def _chances(self, query: Query, wanted: bool, sought: list[_Sought]) -> np.ndarray:
        """Each page's probability of answering the query. The phrases met on the way are added to `sought`."""
        if isinstance(query, Phrase):
            if query.terms[1:] and not query.is_spelled_out and self._unplaced and not self._placed.any():
                raise UsageError("query: this index has no word positions, so it cannot find a phrase; use AND")
            words = [self._spellings(term) for term in query.terms]
            sought.append(_Sought(words, [term.gap for term in query.terms], wanted, {}))
            return self._phrase_chances(sought[-1]) if words[1:] else self._word_chances(words[0], sought[-1].likeliest)
        if query.operator == "NOT":
            return 1 - self._chances(query.operands[0], not wanted, sought)
        operands = (self._chances(operand, wanted, sought) for operand in query.operands)
        return reduce(np.minimum if query.operator == "AND" else np.maximum, operands)

    def _word_chances(self, words: np.ndarray, likeliest: dict[Segment, np.ndarray] | None = None) -> np.ndarray:
        """Fills `likeliest` on the way, so that a wildcard's millions of spots are not gone through again for hits."""
        chances, winners = np.zeros(len(self._live), np.float32), np.zeros(len(self._live), int)
        for segment in self._store.segments:
            rows = segment.rows_of(words)
            page, probability = segment.page.take(rows), segment.probability.take(rows)
            np.maximum.at(chances, page, probability)
            if likeliest is not None:
                best = np.flatnonzero(probability == chances.take(page))
                winners[page[best[::-1]]] = best[::-1]  # of equals, the first is written last
                likeliest[segment] = rows[best[winners[page[best]] == best]]
        return chances

    def _phrase_chances(self, phrase: _Sought) -> np.ndarray:
        chances = np.zeros(len(self._live), np.float32)
        # Only pages that have all the words need their places compared.
        with_all = reduce(np.logical_and, map(self._word_chances, phrase.words), self._placed)
        for _, matches in self._matches(phrase, with_all):
            np.maximum.at(chances, matches.page, matches.probability)
        return chances

    @cached_property
    def _letters(self) -> np.ndarray:
        """Of each word."""
        return self._store.words.str.len_chars().to_numpy().astype(np.int32)

    def _spellings(self, term: Term) -> np.ndarray:
        """The numbers of the words that a term stands for."""
        words, pattern = self._store.words, term.pattern
        if "*" in pattern or "?" in pattern:
            return _fitting(words, pattern)
        if not term.edits:
            return (words == pattern).arg_true().to_numpy()
        near = np.flatnonzero(np.abs(self._letters - len(pattern)) <= term.edits)
        distances = process.cdist(
            [pattern], words.gather(near).to_list(), scorer=Levenshtein.distance, score_cutoff=term.edits
        )
        return near[distances[0] <= term.edits]

    def _matches(self, phrase: _Sought, pages: np.ndarray) -> Iterator[tuple[Segment, _Matches]]:
        """Where on these pages the words follow one another."""
        counts = [0] * len(phrase.words)

        def spots_of(term: int, segment: Segment) -> Spots:
            rows = phrase.likeliest[segment] if phrase.likeliest else segment.rows_of(phrase.words[term])
            spots = segment.spots_at(rows[pages.take(segment.page.take(rows))])
            counts[term] += len(spots.page)
            _check_size(counts[term])
            return spots

        for segment in self._store.segments:
            if not len((spots := spots_of(0, segment)).page):
                continue
            places = spots.all_places()
            matches = _Matches(spots.word[:, None], spots.page, spots.probability, spots.offset, places, places[:, 1:])
            for term in range(1, len(phrase.words)):
                matches = self._extended(matches, spots_of(term, segment), phrase.gaps[term])
            yield segment, matches

    def _extended(self, matches: _Matches, spots: Spots, gap: int) -> _Matches:
        places = spots.all_places()
        # A transcript numbers its words. An index has boxes, and the next word is close to the right on the same line.
        rows, wanted = _rows(spots.page, places), _rows(matches.page, matches.places)
        numbered = matches.places[:, 0] != NOWHERE
        height = np.abs(matches.places[:, 4] - matches.places[:, 2])
        lowest = wanted + np.where(numbered, 1, -height)
        highest = wanted + np.where(numbered, WORD_STEP * (1 + gap), height)
        order = np.argsort(rows, kind="stable")
        starts = np.searchsorted(rows[order], lowest)
        sizes = np.searchsorted(rows[order], highest, "right") - starts
        sizes[(matches.places == NOWHERE).all(axis=1)] = 0
        _check_size(int(sizes.sum()))
        before, after = np.repeat(np.arange(len(sizes)), sizes), order[spans(starts, sizes)]
        (left, right), (next_left, next_right) = matches.places[before][:, 1::2].T, places[after][:, 1::2].T
        letters = self._letters[matches.words[before, -1]] + self._letters[spots.word[after]]
        letter_width = (right - left + next_right - next_left) / letters
        is_next = (2 * next_left > left + right) & (next_left - right <= (WORD_GAP + gap) * letter_width)
        follows = numbered[before] | is_next
        before, after = before[follows], after[follows]
        probability = np.minimum(matches.probability[before], spots.probability[after])
        # Of the ways to reach a spot, the likeliest will do.
        order = np.lexsort((-probability, after))
        kept = order[run_starts(after[order])]
        before, after = before[kept], after[kept]
        boxes, added = matches.boxes[before], places[after, 1:]
        boxes = np.hstack([np.minimum(boxes[:, :2], added[:, :2]), np.maximum(boxes[:, 2:], added[:, 2:])])
        words = np.column_stack([matches.words[before], spots.word[after]])
        return _Matches(words, spots.page[after], probability[kept], matches.offset[before], places[after], boxes)


def _fitting(words: pl.Series, pattern: str) -> np.ndarray:
    """The numbers of the words that fit a pattern with wildcards."""
    # A plain comparison is many times faster than a regular expression, and leaves it few words to look at.
    first, *middle, last = re.split(r"[*?]", pattern)
    longest = max(first, *middle, last, key=len)
    if longest == first:
        likely = words.str.starts_with(first).arg_true()
    elif longest == last:
        likely = words.str.ends_with(last).arg_true()
    else:
        likely = words.str.contains(longest, literal=True).arg_true()
    # Folding leaves only letters and digits, so nothing else in the pattern means anything to the regex.
    fits = words.gather(likely).str.contains(f"^{pattern.replace('?', '.').replace('*', '.*')}$")
    return likely.filter(fits).to_numpy()


def _rows(page: np.ndarray, places: np.ndarray) -> np.ndarray:
    """One number for the page and the word's position on it, or else twice the height of its middle."""
    return (page.astype(np.int64) << 33) + np.where(
        places[:, 0] != NOWHERE, places[:, 0], places[:, 2] + places[:, 4].astype(np.int64)
    )


def _check_size(spots: int) -> None:
    if spots > MAX_PHRASE_SPOTS:
        raise UsageError(f"query: more than {MAX_PHRASE_SPOTS:,} places to compare; narrow it")
