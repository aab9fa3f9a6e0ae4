"""The places in an index where a phrase may start, found by their keys.

A few stretches of the phrase are looked up, each as it is and with every single slip: a note that is wrong, added or
missing. So a place is found if any one stretch has at most one slip, besides a rival pitch.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from notula.tunes.segment import KEY_NOTES, Segment, keys_of

FEWEST_FOR_A_SLIP = 6  # notes; with fewer, any tune is one slip away
_MOST_STRETCHES = 4
_SLACK = 32  # places that are looked at for each key beyond those that have it


class Patterns(NamedTuple):
    """A row for each range of keys."""

    lows: np.ndarray
    highs: np.ndarray
    firsts: np.ndarray  # the pitch of its first note
    offsets: np.ndarray  # where in the phrase it starts
    slipped: np.ndarray


class Candidates(NamedTuple):
    starts: np.ndarray  # in a segment's pitches; off by a few where notes are added or missing
    transpositions: np.ndarray  # semitones from the phrase up to the page, from 0 to 11


def patterns_of(pitches: list[int]) -> Patterns:
    last = max(0, len(pitches) - KEY_NOTES)
    offsets = np.linspace(0, last, min(_MOST_STRETCHES, 1 + -(-last // (KEY_NOTES // 2)))).round().astype(int)
    found: dict[tuple[int, tuple[int, ...]], bool] = {}
    for offset in offsets.tolist():
        stretch = [pitch % 12 for pitch in pitches[offset : offset + KEY_NOTES + 1]]
        if len(pitches) >= FEWEST_FOR_A_SLIP:
            found |= {(offset, tuple(own[:KEY_NOTES])): True for own in _with_a_slip(stretch)}
        found[offset, tuple(stretch[:KEY_NOTES])] = False
    padded = np.array([own + own[-1:] * (KEY_NOTES - len(own)) for _, own in found])
    lows, widths = keys_of(padded), np.array([12 ** (KEY_NOTES - len(own)) for _, own in found], np.int32)
    starts = np.array([offset for offset, _ in found])
    return Patterns(lows, lows + widths, padded[:, 0], starts, np.array(list(found.values())))


def _with_a_slip(notes: list[int]) -> Iterator[list[int]]:
    for place in range(len(notes)):
        before, after = notes[:place], notes[place + 1 :]
        yield before + after
        for other in range(12):
            yield [*before, other, *after]
            if place:
                yield [*before, other, notes[place], *after]


def find_candidates(segments: list[Segment], patterns: Patterns, most: int) -> tuple[list[Candidates], bool]:
    """For each segment, and whether that is all. Beyond `most`, the exact and then the rarer patterns are served."""
    stretches = [segment.stretches(patterns.lows, patterns.highs) for segment in segments]
    counts = np.sum([np.maximum(sizes - _SLACK, 0) for _, sizes in stretches], axis=0)
    order = np.lexsort((counts, patterns.slipped))
    shares = np.empty(len(order))
    shares[order] = ((most - np.cumsum(counts[order]) + counts[order]) / np.maximum(counts[order], 1)).clip(0, 1)
    found = []
    for segment, (starts, sizes) in zip(segments, stretches, strict=True):
        sizes = np.minimum(sizes, _SLACK * (shares > 0) + shares * sizes).astype(int)
        places, own = segment.notes_in(starts, sizes, patterns.lows, patterns.highs)
        transpositions = (segment.whole.pitches[places] - patterns.firsts[own]) % 12
        found.append(Candidates(*np.divmod(np.unique(12 * (places - patterns.offsets[own]) + transpositions), 12)))
    return found, bool(shares.min() == 1)
