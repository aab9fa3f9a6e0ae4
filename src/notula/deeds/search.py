"""Finding pages. AND takes the least of two probabilities, OR the greatest, and NOT the complement."""

from functools import reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from notula.deeds.arrays import run_starts, spans
from notula.deeds.formats.spots import NOWHERE, Box
from notula.deeds.query import Phrase, Query, Term, parse
from notula.deeds.store import Spots, Store, joined
from notula.errors import UsageError

MAX_PHRASE_SPOTS = 20_000_000
WORD_GAP = 2.0  # in letters: the widest space between the words of a phrase


class Hit(NamedTuple):
    file: str
    page: str  # empty if the file does not tell of pages
    probability: float
    words: str  # the likeliest match on the page
    box: Box | None
    line: str  # its name, where the index has lines and frames instead of boxes


class Results(NamedTuple):
    hits: list[Hit]
    total: int  # before the limit
    unplaced: int  # pages on which a phrase could not be sought


class _Matches(NamedTuple):
    words: np.ndarray  # (matches, words in the phrase)
    page: np.ndarray
    probability: np.ndarray
    places: np.ndarray  # of the last word
    boxes: np.ndarray  # around all the words


class Index:
    """An index as it was when opened. Any number of searches may run beside an update."""

    def __init__(self, folder: Path) -> None:
        self._store = store = Store.open(folder)
        self._live = store.pages["live"].to_numpy()
        self._placed = store.pages["placed"].to_numpy() & self._live
        self._unplaced = int((self._live & ~self._placed).sum())

    def search(self, query: str, *, threshold: float = 0.0, limit: int | None = 50) -> Results:
        """The pages whose probability is at least `threshold`, the likeliest first."""
        if not 0 <= threshold <= 1:
            raise UsageError("the threshold is a probability, from 0 to 1")
        if limit is not None and limit < 1:
            raise UsageError("the limit must be at least 1")
        sought: list[tuple[bool, list[np.ndarray]]] = []
        chances = self._chances(parse(query), True, sought)
        found = np.flatnonzero(self._live & (chances > 0) & (chances >= threshold - 1e-7))
        best = found[np.argsort(-chances[found], kind="stable")[:limit]]
        shown = np.zeros(len(self._live), bool)
        shown[best] = True
        evidence: dict[int, tuple[float, list[int], Box]] = {}
        for matches in (self._matches(words, shown) for wanted, words in sought if wanted):
            order = np.lexsort((-matches.probability, matches.page))
            rows = order[run_starts(matches.page[order])]
            columns = (
                column[rows].tolist() for column in (matches.page, matches.probability, matches.words, matches.boxes)
            )
            for page, probability, words, box in zip(*columns, strict=True):
                if probability > evidence.get(page, (0,))[0]:
                    evidence[page] = probability, words, tuple(box)
        hits = []
        for page, (file, name, lines) in zip(
            best.tolist(), self._store.pages[best, ["file", "name", "lines"]].iter_rows(), strict=True
        ):
            _, words, box = evidence.get(page, (0, [], (NOWHERE,) * 4))
            text, located = " ".join(self._store.words[word] for word in words), box[0] != NOWHERE
            line = lines[box[1]] if located and lines else ""
            hits.append(
                Hit(file, name, round(float(chances[page]), 6), text, box if located and not lines else None, line)
            )
        return Results(hits, len(found), self._unplaced * any(len(words) > 1 for _, words in sought))

    def _chances(self, query: Query, wanted: bool, sought: list[tuple[bool, list[np.ndarray]]]) -> np.ndarray:
        """Each page's probability of answering the query. The phrases met on the way are added to `sought`."""
        if isinstance(query, Phrase):
            words = [self._spellings(term) for term in query.terms]
            sought.append((wanted, words))
            return self._phrase_chances(words)
        if query.operator == "NOT":
            return 1 - self._chances(query.operands[0], not wanted, sought)
        operands = (self._chances(operand, wanted, sought) for operand in query.operands)
        return reduce(np.minimum if query.operator == "AND" else np.maximum, operands)

    def _phrase_chances(self, words: list[np.ndarray]) -> np.ndarray:
        chances = np.zeros(len(self._live), np.float32)
        if len(words) > 1:
            if self._unplaced and not self._placed.any():
                raise UsageError("query: this index has no word positions, so it cannot find a phrase; use AND")
            # Only pages that have all the words need their places compared.
            with_all = reduce(np.logical_and, (self._phrase_chances([word]) for word in words), self._placed)
            matches = self._matches(words, with_all)
            np.maximum.at(chances, matches.page, matches.probability)
            return chances
        for segment in self._store.segments:
            rows = segment.rows_of(words[0])
            np.maximum.at(chances, segment.page[rows], segment.probability[rows])
        return chances

    def _spellings(self, term: Term) -> np.ndarray:
        """The numbers of the words that a term stands for."""
        words, pattern = self._store.words, term.pattern
        if "*" in pattern or "?" in pattern:
            # Folding leaves only letters and digits, so nothing else in the pattern means anything to the regex.
            return words.str.contains(f"^{pattern.replace('?', '.').replace('*', '.*')}$").arg_true().to_numpy()
        if not term.edits:
            return (words == pattern).arg_true().to_numpy()
        near = words.str.len_chars().is_between(len(pattern) - term.edits, len(pattern) + term.edits).arg_true()
        distances = process.cdist(
            [pattern], words.gather(near).to_list(), scorer=Levenshtein.distance, score_cutoff=term.edits
        )
        return near.to_numpy()[distances[0] <= term.edits]

    def _spots(self, words: np.ndarray, pages: np.ndarray) -> Spots:
        parts, count = [], 0
        for segment in self._store.segments:
            parts.append(segment.spots_of(words, pages))
            _check_size(count := count + len(parts[-1].page))
        return joined(parts)

    def _matches(self, words: list[np.ndarray], pages: np.ndarray) -> _Matches:
        """Where on these pages the words follow one another."""
        spots = self._spots(words[0], pages)
        places = spots.all_places()
        matches = _Matches(spots.word[:, None], spots.page, spots.probability, places, places[:, 1:])
        for following in words[1:]:
            matches = self._extended(matches, self._spots(following, pages))
        return matches

    def _extended(self, matches: _Matches, spots: Spots) -> _Matches:
        places = spots.all_places()
        # A transcript numbers its words. An index has boxes, and the next word is close to the right on the same line.
        rows, wanted = _rows(spots.page, places), _rows(matches.page, matches.places)
        numbered = matches.places[:, 0] != NOWHERE
        slack = np.where(numbered, 0, np.abs(matches.places[:, 4] - matches.places[:, 2]))
        order = np.argsort(rows, kind="stable")
        starts = np.searchsorted(rows[order], wanted + numbered - slack)
        sizes = np.searchsorted(rows[order], wanted + numbered + slack, "right") - starts
        _check_size(int(sizes.sum()))
        before, after = np.repeat(np.arange(len(sizes)), sizes), order[spans(starts, sizes)]
        (left, right), (next_left, next_right) = matches.places[before][:, 1::2].T, places[after][:, 1::2].T
        letters = self._store.words.str.len_chars().to_numpy()
        letter = (right - left + next_right - next_left) / (
            letters[matches.words[before, -1]] + letters[spots.word[after]]
        )
        follows = numbered[before] | ((2 * next_left > left + right) & (next_left - right <= WORD_GAP * letter))
        before, after = before[follows], after[follows]
        probability = np.minimum(matches.probability[before], spots.probability[after])
        # Of the ways to reach a spot, the likeliest will do.
        order = np.lexsort((-probability, after))
        kept = order[run_starts(after[order])]
        before, after = before[kept], after[kept]
        boxes, added = matches.boxes[before], places[after, 1:]
        boxes = np.hstack([np.minimum(boxes[:, :2], added[:, :2]), np.maximum(boxes[:, 2:], added[:, 2:])])
        words = np.column_stack([matches.words[before], spots.word[after]])
        return _Matches(words, spots.page[after], probability[kept], places[after], boxes)


def _rows(page: np.ndarray, places: np.ndarray) -> np.ndarray:
    """One number for the page and the word's position on it, or else twice the height of its middle."""
    return (page.astype(np.int64) << 33) + np.where(
        places[:, 0] != NOWHERE, places[:, 0], places[:, 2] + places[:, 4].astype(np.int64)
    )


def _check_size(spots: int) -> None:
    if spots > MAX_PHRASE_SPOTS:
        raise UsageError(f"query: more than {MAX_PHRASE_SPOTS:,} places to compare; narrow it")
