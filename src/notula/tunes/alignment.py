"""How probable it is that a place holds a phrase.

Each note counts with the probability that the reader gave to its pitch, be that its first choice or the rival. A slip
counts with a small factor instead, so that a phrase that is printed clearly, just as it was asked for, has 1.
"""

from typing import NamedTuple

import numpy as np

from notula.tunes.candidates import FEWEST_FOR_A_SLIP, Candidates
from notula.tunes.entry import BREAK, LENGTH_STEPS, RIVAL_SEMITONES, RIVAL_STEPS, Entry
from notula.tunes.phrase import Phrase

# The factors for slips.
_NEAR_NOTE, _FAR_NOTE = 0.1, 0.04  # wrong by up to a tone, or by more
_ADDED_OR_MISSING = 0.05
_OTHER_OCTAVE = 0.4  # for each leap that has the right notes, and goes the other way or an octave further
_OTHER_LENGTH = 0.6  # for each note
_LENGTH_SLACK = 0.3 * LENGTH_STEPS

_NOTES_FOR_A_SLIP = 8  # a longer phrase may have one more for so many notes
_UNCLEAR_PRINT = 0.2  # by which the reader's doubts may lower a hit besides
_SHIFT = 3  # notes, by which a place may run ahead of the phrase or behind it
_BAND = 2 * _SHIFT + 1
_NO_NOTE = 12  # in place of a pitch class
_NONE = -1


class Windows(NamedTuple):
    """A row for each candidate: the notes around it."""

    pitches: np.ndarray
    rivals: np.ndarray
    lengths: np.ndarray
    transpositions: np.ndarray
    starts: np.ndarray  # of each row in its segment


class Aligned(NamedTuple):
    rows: np.ndarray  # the likely ones among the windows
    probabilities: np.ndarray
    firsts: np.ndarray  # in its segment
    lasts: np.ndarray


def cut_windows(whole: Entry, candidates: Candidates, notes: int) -> Windows:
    places = candidates.starts[:, None] + np.arange(-_SHIFT, notes + _SHIFT)
    # Beyond either end lies the last of the pitches, which is a break.
    places[(places < 0) | (places >= len(whole.pitches))] = -1
    columns = (column[places] for column in (whole.pitches, whole.rivals, whole.lengths))
    return Windows(*columns, candidates.transpositions, candidates.starts - _SHIFT)  # type: ignore[call-arg]


def _factors() -> np.ndarray:
    """By the pitch class that is asked for, then by the one that was read and its rival's byte together."""
    apart = (np.arange(12)[:, None] - np.arange(12) + 6) % 12 - 6
    plain = np.select([apart == 0, abs(apart) <= 2], [1, _NEAR_NOTE], _FAR_NOTE)
    kinds, steps = np.divmod(np.arange(256), RIVAL_STEPS)
    rival = plain[:, (np.arange(12)[:, None] + RIVAL_SEMITONES[kinds]) % 12]
    both = plain[:, :, None] + (rival - plain[:, :, None]) * steps / RIVAL_STEPS
    return np.pad(both, ((0, 0), (0, 1), (0, 0))).reshape(12, -1).astype(np.float32)


_FACTORS = _factors()


def align(windows: Windows, phrase: Phrase) -> Aligned:
    count = len(phrase.pitches)
    slips = 0 if count < FEWEST_FOR_A_SLIP else 1 + (count - FEWEST_FOR_A_SLIP) // _NOTES_FOR_A_SLIP
    least = _UNCLEAR_PRINT * _FAR_NOTE**slips
    classes = (windows.pitches.astype(np.int16) - windows.transpositions.astype(np.int16)[:, None]) % 12
    classes[windows.pitches == BREAK] = _NO_NOTE
    codes = np.ascontiguousarray((classes * 256 + windows.rivals).T)
    best = _best_paths(codes, phrase)[-1].max(0)
    rows = np.flatnonzero(best >= least)
    matched = _trace(codes[:, rows], phrase)
    probabilities = best[rows] * _by_octaves_and_rhythm(windows.pitches[rows], windows.lengths[rows], matched, phrase)
    firsts = np.where(matched == _NONE, count + _BAND, matched).min(1, initial=count + _BAND)
    starts = windows.starts[rows]
    return Aligned(rows, probabilities, starts + firsts, starts + matched.max(1, initial=0))


def _ways(before: np.ndarray, codes: np.ndarray, pitch: int) -> np.ndarray:
    """Into each shift of the band, for one more note of the phrase: in step, past a printed note, or without one."""
    fits = _FACTORS[pitch % 12].take(codes)
    ways = np.zeros((3, *before.shape), np.float32)
    np.multiply(before, fits, out=ways[0])
    ways[1, 1:] = before[:-1] * fits[1:] * (_ADDED_OR_MISSING * (fits[:-1] > 0)).astype(np.float32)
    np.multiply(before[1:], _ADDED_OR_MISSING, out=ways[2, :-1])
    return ways


def _best_paths(codes: np.ndarray, phrase: Phrase) -> list[np.ndarray]:
    """Before the phrase and after each of its notes, the best way to each shift for each candidate."""
    paths = [np.ones((_BAND, codes.shape[1]), np.float32)]
    for place, pitch in enumerate(phrase.pitches):
        paths.append(_ways(paths[-1], codes[place : place + _BAND], pitch).max(0))
    return paths


def _trace(codes: np.ndarray, phrase: Phrase) -> np.ndarray:
    """For each candidate and each note of the phrase, the place in the window that it is matched with."""
    paths, each = _best_paths(codes, phrase), np.arange(codes.shape[1])
    shifts, matched = paths[-1].argmax(0), np.empty((codes.shape[1], len(phrase.pitches)), int)
    for place in reversed(range(len(phrase.pitches))):
        way = _ways(paths[place], codes[place : place + _BAND], phrase.pitches[place])[:, shifts, each].argmax(0)
        matched[:, place] = np.where(way == 2, _NONE, place + shifts)
        shifts = shifts + np.array([0, -1, 1])[way]
    return matched


def _by_octaves_and_rhythm(pitches: np.ndarray, lengths: np.ndarray, matched: np.ndarray, phrase: Phrase) -> np.ndarray:
    in_step = (np.diff(matched) == 1) & (matched[:, :-1] != _NONE)
    misses = np.diff(np.take_along_axis(pitches, matched, 1).astype(int)) - np.diff(phrase.pitches)
    other_octave = in_step & phrase.has_octave[:-1] & phrase.has_octave[1:] & (misses != 0) & (misses % 12 == 0)
    factors = _OTHER_OCTAVE ** other_octave.sum(1)
    if phrase.lengths is not None and len(matched):  # at any speed. The last note's length is anybody's guess
        ratios = (np.take_along_axis(lengths, matched, 1) - phrase.lengths)[:, :-1]
        other_length = in_step & (abs(ratios - np.median(ratios, axis=1, keepdims=True)) > _LENGTH_SLACK)
        factors = factors * _OTHER_LENGTH ** other_length.sum(1)
    return np.asarray(factors)
