"""Many documents' entries in one set of files, with their notes sorted by the intervals that follow.

    S.columns.npy   each column of all the entries, one column after another
    S.starts.npy    for each column, where each entry's share starts in that file, and where the last ends
    S.order.npy     the notes' places in `pitches`, sorted by their keys
    S.keys.npy      every sixteenth of those keys

A key is the eight intervals from a note on, without their octaves, so it is the same in any key and octave. A note is
listed again, with the VARIANT bit, for each likely rival among the next eight.
"""

from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from notula.arrays import sort_keys, spans
from notula.index_folder import mapped_array, new_name, save_array
from notula.tunes.entry import BREAK, RIVAL_SEMITONES, RIVAL_STEPS, About, Entry

KEY_NOTES = 9
_VARIANT = 1 << 31
_SAMPLED = 16
_LIKELY_RIVAL = 0.06
_POWERS = 12 ** np.arange(KEY_NOTES - 2, -1, -1, dtype=np.int32)


def keys_of(pitches: np.ndarray) -> np.ndarray:
    """For rows of up to KEY_NOTES pitches. A shorter row gets the least key that begins so."""
    intervals = np.mod(np.diff(pitches.astype(np.int16), axis=-1), 12)
    return np.asarray(intervals @ _POWERS[: intervals.shape[-1]])


class Segment:
    def __init__(self, folder: Path, name: str, dead: list[int]) -> None:
        """`dead` are the entries that have been replaced or removed since it was written."""
        self.name, self.dead = name, set(dead)
        self._bytes, self._starts, self._order, self._keys = (
            mapped_array(folder, name, part) for part in ("columns", "starts", "order", "keys")
        )
        self.whole = Entry(*(self._bytes[own[0] : own[-1]] for own in self._starts))
        if self._starts[-1, -1] + KEY_NOTES != len(self._bytes) or len(self._keys) != len(self._order[::_SAMPLED]):
            raise ValueError("the files do not belong together")

    def __len__(self) -> int:
        return int(self._starts.shape[1] - 1)

    @classmethod
    def write(cls, folder: Path, entries: list[Entry]) -> "Segment":
        pieces = [piece for column in zip(*entries, strict=True) for piece in column]
        ends = np.cumsum([0, *map(len, pieces)])
        starts = sliding_window_view(ends, len(entries) + 1)[:: len(entries)]
        columns = np.concatenate([*pieces, np.zeros(KEY_NOTES, np.uint8)])  # so that the last note has a key too
        order, keys = _sorted_notes(columns, starts)
        name = new_name()
        for part, array in {"columns": columns, "starts": starts, "order": order, "keys": keys}.items():
            save_array(folder, name, part, array)
        return cls(folder, name, [])

    @property
    def live(self) -> list[int]:
        return [number for number in range(len(self)) if number not in self.dead]

    def entry(self, number: int) -> Entry:
        return Entry(*(self._bytes[start:stop] for start, stop in self._starts[:, number : number + 2].tolist()))

    def about(self, number: int) -> About:
        return About.unpack(self._bytes[slice(*self._starts[-1, number : number + 2])])

    def owners(self, column: str, places: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For places in one of `whole`'s columns: the entry of each, and the place within that entry's column."""
        starts = self._starts[Entry._fields.index(column)]
        numbers = np.searchsorted(starts, starts[0] + places, "right") - 1
        return numbers, starts[0] + places - starts[numbers]

    def stretches(self, lows: np.ndarray, highs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each range of keys, the start and size of a stretch of the order that holds it, and a little more."""
        starts = (np.searchsorted(self._keys, lows) - 1).clip(0) * _SAMPLED
        return starts, (np.searchsorted(self._keys, highs) * _SAMPLED).clip(max=len(self._order)) - starts

    def notes_in(self, starts: np.ndarray, sizes: np.ndarray, lows: np.ndarray, highs: np.ndarray) -> np.ndarray:
        """The notes in these stretches whose keys may lie in their ranges: their places, and their stretches."""
        listed, stretch = self._order[spans(starts, sizes)], np.repeat(np.arange(len(starts)), sizes)
        places = (listed & _VARIANT - 1).astype(np.int64)
        keys = keys_of(sliding_window_view(self._bytes, KEY_NOTES)[places])
        kept = (listed >= _VARIANT) | ((keys >= lows[stretch]) & (keys < highs[stretch]))
        return np.array([places[kept], stretch[kept]])


def _sorted_notes(columns: np.ndarray, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The order, and the sampled keys."""
    count, rivals = starts[0, -1], columns[starts[1, 0] : starts[1, -1]]
    intervals = np.mod(np.diff(columns[: count + KEY_NOTES].astype(np.int16)), 12).astype(np.int32)
    keys = np.zeros(count, np.int32)
    for step, power in enumerate(_POWERS):
        keys += power * intervals[step : step + count]
    places = np.flatnonzero(columns[:count] != BREAK).astype(np.uint32)
    all_places, all_keys = [places], [keys[places]]
    unclear = np.flatnonzero(rivals % RIVAL_STEPS > _LIKELY_RIVAL * RIVAL_STEPS)
    for step in range(1, KEY_NOTES):
        firsts = unclear[unclear >= step] - step
        pitches = sliding_window_view(columns, KEY_NOTES)[firsts].astype(np.int16)
        pitches[:, step] += RIVAL_SEMITONES[rivals[firsts + step] // RIVAL_STEPS]
        all_places.append((firsts + _VARIANT).astype(np.uint32))
        all_keys.append(keys_of(pitches))
    order, keys = sort_keys(np.concatenate(all_keys))
    return np.concatenate(all_places)[order], keys[::_SAMPLED].astype(np.int32)
