"""Writing files so that a reader never meets half of one, and putting their names in order."""

import errno
import os
import re
import stat
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path, PurePath
from typing import BinaryIO

PARTIAL = ".notula-{}.part"
_ANY_WRITE_BIT = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
_SUFFIX = re.compile(r"\.[a-z][a-z0-9]{1,7}$")
_NUMBER = re.compile(r"(\d{1,18})")
_SYSTEM_FILES = {".ds_store", "thumbs.db", "desktop.ini", "__macosx"}

NaturalKey = tuple[list[str | int], str]


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Open a file that takes the name `path` only once it is complete.

    If `path` is a link, the file that it points to is written. A read-only file is refused.
    """
    partial = partial_beside(path)
    try:
        with writing_partial(partial, path) as file:
            yield file
        put_in_place(partial, path)
    finally:
        with suppress(OSError):
            partial.unlink()


def partial_beside(path: Path) -> Path:
    """A new hidden name, from which a file can be renamed to `path` in one step."""
    return real_path(path).with_name(PARTIAL.format(os.urandom(6).hex()))


@contextmanager
def writing_partial(partial: Path, path: Path) -> Iterator[BinaryIO]:
    """Open the file that will become `path`. It gets the permissions of the one that it is to replace."""
    check_replaceable(path)
    with _errors_naming(path, partial), partial.open("xb") as file:
        with suppress(OSError):  # there may be no such file yet, or a file system without permissions
            old = path.stat()
            partial.chmod(stat.S_IMODE(old.st_mode))
            if hasattr(os, "chown"):
                os.chown(partial, old.st_uid if os.geteuid() == 0 else -1, old.st_gid)
        yield file
        file.flush()
        os.fsync(file.fileno())


def put_in_place(partial: Path, path: Path) -> None:
    with _errors_naming(path, partial):
        partial.replace(real_path(path))


def check_replaceable(path: Path) -> None:
    """Renaming onto a file asks nothing of its permissions, so they are checked here."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return
    if stat.S_ISDIR(mode):
        raise IsADirectoryError(errno.EISDIR, "is a folder", str(path))
    if not stat.S_ISREG(mode):
        raise OSError(errno.EINVAL, "is a device or a pipe, not a file", str(path))
    if not (mode & _ANY_WRITE_BIT and os.access(path, os.W_OK)):  # to root, os.access allows everything
        raise PermissionError(errno.EACCES, "the file is read-only", str(path))


@contextmanager
def _errors_naming(path: Path, partial: Path) -> Iterator[None]:
    """Has errors speak of the name that the user knows."""
    try:
        yield
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise


def real_path(path: Path) -> Path:
    """With all links followed. Unlike `Path.resolve`, it does not raise on links that form a loop."""
    return Path(os.path.realpath(path))


def is_system_file(name: str) -> bool:
    """What macOS and Windows leave in folders and zips unasked."""
    return name.lower() in _SYSTEM_FILES or name.startswith("._")


def natural_key(name: str) -> NaturalKey:
    """Puts page2 before page10. The suffix counts last, so that Scan.jpg comes before Scan 2.jpg."""
    name = unicodedata.normalize("NFC", name).casefold()
    stem = _SUFFIX.sub("", name)
    words_and_numbers = [int(part) if i % 2 else part for i, part in enumerate(_NUMBER.split(stem))]
    return words_and_numbers, name.removeprefix(stem)


def natural_order(path: PurePath) -> list[NaturalKey]:
    """The same order for paths, folder by folder."""
    return [natural_key(part) for part in path.parts]
