"""How every search index lies on disk: a folder of files that never change, and a manifest that names the current ones.

An update writes new files and then replaces the manifest, so an interruption leaves the old index whole.
"""

import json
import os
import re
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from notula.errors import InputError
from notula.files import replacing
from notula.versions import Record, StoredFormat

LOCK = "notula-index.lock"
_OWN_FILE = re.compile(r"([0-9a-f]{12})\.\w+\.(npy|parquet)|\.notula-\w+\.part")
_SIGNS_OF_DAMAGE = (FileNotFoundError, EOFError, LookupError, TypeError, ValueError, AttributeError, RecursionError)


def new_name() -> str:
    """For a set of files, each of which is called NAME.PART.npy or NAME.PART.parquet."""
    return os.urandom(6).hex()


def save_array(folder: Path, name: str, part: str, array: np.ndarray) -> None:
    with replacing(folder / f"{name}.{part}.npy") as file:
        np.save(file, np.ascontiguousarray(array))


def mapped_array(folder: Path, name: str, part: str) -> np.ndarray:
    """A query then reads only what it looks at."""
    return np.asarray(np.load(folder / f"{name}.{part}.npy", mmap_mode="r"))


def sweep(folder: Path, current: Container[str]) -> None:
    """Remove the files that go by other names than these."""
    for path in folder.iterdir():
        if (match := _OWN_FILE.fullmatch(path.name)) and match[1] not in current:
            path.unlink()


@dataclass(frozen=True)
class IndexKind:
    manifest: str  # its file's name
    format: StoredFormat
    command: str  # that builds one

    def exists(self, folder: Path) -> bool:
        return (folder / self.manifest).is_file()

    def check_room(self, folder: Path) -> None:
        """The name must be free, or that of such an index, or of one whose first build was interrupted."""
        if not folder.exists() or self.exists(folder):
            return
        if not folder.is_dir() or any(p.name != LOCK and not _OWN_FILE.fullmatch(p.name) for p in folder.iterdir()):
            raise InputError(folder, "this exists and is not an index; name a new folder")

    @contextmanager
    def updating(self, folder: Path) -> Iterator[None]:
        from filelock import FileLock, Timeout  # which a search need not wait for

        folder.mkdir(exist_ok=True)
        try:
            held = FileLock(folder / LOCK, timeout=0).acquire()
        except Timeout:
            raise InputError(folder, "another update of this index is running") from None
        with held:
            yield

    def read_manifest(self, folder: Path) -> Record:
        if not self.exists(folder):
            raise InputError(folder, f"no index here; make one with `{self.command}`")
        return self.format.parse(folder, (folder / self.manifest).read_bytes())

    def write_manifest(self, folder: Path, manifest: Record) -> None:
        with replacing(folder / self.manifest) as file:
            file.write(json.dumps(self.format.stamp(manifest)).encode())


@contextmanager
def reporting_damage(folder: Path, *errors: type[Exception]) -> Iterator[None]:
    """Around the reading of an index's files. `errors` are what its own libraries raise on bad ones."""
    signs: tuple[type[Exception], ...] = (*_SIGNS_OF_DAMAGE, *errors)
    try:
        yield
    except signs:
        raise InputError(folder, "the index is damaged; remove it and build it again") from None
