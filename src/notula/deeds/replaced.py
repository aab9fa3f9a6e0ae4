"""Which files of an index are replaced by newly read ones, because they are the same pages in another place."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from notula.deeds import archives
from notula.deeds.copies import page_key, same_folders
from notula.errors import InputError


class Indexed(NamedTuple):
    """What an index knows of a file."""

    stamp: str  # archives.stamp, and then the pruning threshold
    fingerprint: str | None  # None if it was read by the first version of the format


def replaced_files(old: Mapping[Path, Indexed], new: Mapping[Path, Indexed], blank: set[Path]) -> set[Path]:
    """`old` are the indexed files that this update did not meet. `blank` are the new ones without words."""
    keys = {page_key(file) for file in new if file not in blank}
    replaced = {file for file in old if page_key(file) in keys}
    by_bytes = {file: known.fingerprint for file, known in old.items() if known.fingerprint}
    replaced |= _moved(by_bytes, {file: known.fingerprint or "" for file, known in new.items()}, blank)
    # The first version kept no fingerprints, but a file that is moved keeps its size and time.
    by_time = {file: _size_and_time(known) for file, known in old.items() if not known.fingerprint}
    return replaced | _moved(by_time, {file: _size_and_time(known) for file, known in new.items()}, blank)


def _size_and_time(known: Indexed) -> str:
    return " ".join(known.stamp.split()[:2])


def _moved(old: Mapping[Path, str], new: Mapping[Path, str], blank: set[Path]) -> set[Path]:
    """The old files that were moved, renamed, zipped or unpacked. Each file comes with its fingerprint."""
    twins = defaultdict(list)
    for file, fingerprint in new.items():
        if file not in blank:
            twins[fingerprint].append(file)
    folders = same_folders(old, new)
    moved = set()
    for file, fingerprint in old.items():
        # In a folder that has moved, a file may have been edited since.
        if file.parent in folders and (successor := folders[file.parent] / file.name) in new:
            is_packed = archives.zip_of(file) != archives.zip_of(successor)
            if is_packed or _is_gone(file):
                moved.add(file)
        elif fingerprint in twins and _is_gone(file):
            moved.add(file)
    return moved


def _is_gone(file: Path) -> bool:
    try:
        return not archives.exists(file)
    except (InputError, OSError):
        return False
