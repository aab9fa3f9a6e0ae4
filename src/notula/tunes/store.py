"""An index of tunes on disk: its segments, and the manifest that names them."""

from pathlib import Path

from notula.index_folder import IndexKind, reporting_damage, sweep
from notula.tunes.entry import Entry
from notula.tunes.segment import Segment
from notula.versions import StoredFormat

TUNES = IndexKind("notula-tunes.json", StoredFormat("index of tunes", 1, "notula-tunes"), "notula tunes index")

# Each segment costs a query some time, and merging costs the update, so they are merged when they are of like size.
_LARGEST = 6_000_000  # notes and letters in a segment. Sorting them is what takes the memory
_LIKE_SIZE = 2.0
_MOST_DEAD = 0.3  # the share of a segment's entries from which it is written anew


def open_segments(folder: Path) -> list[Segment]:
    with reporting_damage(folder):
        try:
            return _segments(folder)
        except FileNotFoundError:  # an update may have just merged them
            return _segments(folder)


def _segments(folder: Path) -> list[Segment]:
    return [Segment(folder, name, dead) for name, dead in TUNES.read_manifest(folder)["segments"].items()]


class StoreWriter:
    """For the one update that holds the index's lock."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.segments = open_segments(folder) if TUNES.exists(folder) else []

    def commit(self, entries: list[Entry], retired: set[str]) -> None:
        """Add these entries, and take out those that the index has for these files, all in one step."""
        for segment in self.segments if retired else ():
            segment.dead.update(number for number in segment.live if segment.about(number).file in retired)
        entries, kept = list(entries), []
        for segment in sorted(self.segments, key=lambda segment: _size([segment.whole])):
            size, together = _size([segment.whole]), _size(entries)
            stale = len(segment.dead) > _MOST_DEAD * len(segment)
            if stale and size + together > _LARGEST and segment.live:
                kept.append(Segment.write(self.folder, list(map(segment.entry, segment.live))))
            elif stale or (entries and size <= _LIKE_SIZE * together and size + together <= _LARGEST):
                entries[:0] = map(segment.entry, segment.live)
            else:
                kept.append(segment)
        self.segments = [*kept, Segment.write(self.folder, entries)] if entries else kept
        TUNES.write_manifest(self.folder, {"segments": {own.name: sorted(own.dead) for own in self.segments}})

    def sweep(self) -> None:
        sweep(self.folder, {segment.name for segment in self.segments})


def _size(entries: list[Entry]) -> int:
    return sum(len(entry.pitches) + len(entry.letters) + 1 for entry in entries)
