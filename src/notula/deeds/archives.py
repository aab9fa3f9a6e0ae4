"""Folders and zip files, seen alike. A file in a zip is named by a path through it: `export.zip/page/0001.xml`.

Nothing is ever unpacked to disk.
"""

import errno
import os
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path, PurePosixPath
from typing import IO

from notula.errors import InputError

MAX_MEMBERS = 1_000_000
MAX_EXPANSION = 200  # times its own size that a zip may unpack to; recognisers' XML shrinks by 5 to 30
FREE_EXPANSION = 256 * 2**20  # bytes that any zip may unpack to

_UTF8_NAME, _ENCRYPTED = 0x800, 0x1  # flags of a member
_CHUNK = 2**20


class _Archive:
    def __init__(self, path: Path) -> None:
        try:
            self.file = zipfile.ZipFile(path)
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            raise InputError(path, "not a zip file, or a damaged one") from None
        listed = self.file.infolist()
        if len(listed) > MAX_MEMBERS:
            raise InputError(path, f"a zip may hold at most {MAX_MEMBERS:,} files")
        if sum(member.file_size for member in listed) > max(FREE_EXPANSION, MAX_EXPANSION * path.stat().st_size):
            raise InputError(path, f"this unpacks to more than {MAX_EXPANSION} times its size; unpack it yourself")
        self.members = {name: member for member in listed if (name := _file_name(member))}
        self.folders = {str(folder) for name in self.members for folder in PurePosixPath(name).parents}


def _file_name(member: zipfile.ZipInfo) -> str:
    """Empty for a folder."""
    name = member.filename.replace("\\", "/")
    if not member.flag_bits & _UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so
            name = name.encode("cp437").decode()
    return "" if name.endswith("/") else "/".join(part for part in name.split("/") if part not in ("", ".", ".."))


@lru_cache(maxsize=4)
def _opened(path: Path, *version: int) -> _Archive:
    """Reading the list of members again for each of them would take time in the square of their number."""
    return _Archive(path)


def zip_of(path: Path) -> Path | None:
    """The zip that the path names or passes through."""
    if ".zip" not in str(path).lower():
        return None
    return next((part for part in (path, *path.parents) if part.suffix.lower() == ".zip" and part.is_file()), None)


def _inside(path: Path) -> tuple[_Archive, str] | None:
    if not (outer := zip_of(path)):
        return None
    status = outer.stat()
    archive = _opened(outer, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return archive, path.relative_to(outer).as_posix()


def _member(path: Path) -> tuple[_Archive, zipfile.ZipInfo] | None:
    if not (inside := _inside(path)):
        return None
    archive, name = inside
    if name not in archive.members:
        raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), str(path))
    return archive, archive.members[name]


def is_folder(path: Path) -> bool:
    """A zip is one too."""
    if zip_of(path) == path:
        return True
    inside = _inside(path)
    return inside[1] in inside[0].folders if inside else path.is_dir()


def exists(path: Path) -> bool:
    if path.exists():
        return True
    inside = _inside(path)
    return inside is not None and (inside[1] in inside[0].members or inside[1] in inside[0].folders)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "__MACOSX"


def files_under(folder: Path) -> list[Path]:
    """The files that are not hidden, at any depth and through links. A zip on the way is given, not entered."""
    if inside := _inside(folder):
        archive, inner = inside
        prefix = "" if inner == "." else f"{inner}/"
        names = (name.removeprefix(prefix) for name in archive.members if name.startswith(prefix))
        return [folder / name for name in names if not any(map(is_hidden, name.split("/")))]

    def refuse(error: OSError) -> None:
        raise InputError(error.filename, str(error.strerror).lower())

    found: list[Path] = []
    visited = set()
    for parent, folders, files in os.walk(folder, onerror=refuse, followlinks=True):
        here = Path(parent)
        if (real := here.resolve()) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not is_hidden(name))
        found += [here / name for name in files if not is_hidden(name)]
    return found


@contextmanager
def _reading(path: Path) -> Iterator[IO[bytes]]:
    if not (found := _member(path)):
        with path.open("rb") as file:
            yield file
        return
    archive, member = found
    # With other methods, zipfile may unpack far more at once than a member's stated size.
    if member.flag_bits & _ENCRYPTED or member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(path, "encrypted, or compressed in an unusual way; unpack the zip yourself")
    try:
        with archive.file.open(member) as packed:
            yield packed
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeError):
        raise InputError(path, "damaged in its zip") from None


def read_bytes(path: Path, most: int | None = None) -> bytes:
    with _reading(path) as file:
        return file.read(size(path) if most is None and zip_of(path) else most or -1)


def size(path: Path) -> int:
    found = _member(path)
    return found[1].file_size if found else path.stat().st_size


def fingerprint(path: Path) -> str:
    """The same for files with the same bytes, in a zip or not."""
    if found := _member(path):
        return f"{found[1].file_size} {found[1].CRC}"
    checksum = 0
    with path.open("rb") as file:
        while chunk := file.read(_CHUNK):
            checksum = zlib.crc32(chunk, checksum)
        return f"{file.tell()} {checksum}"


def stamp(path: Path) -> str:
    """Changes when the file does, and is found without reading it."""
    if zip_of(path):
        return fingerprint(path)
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
