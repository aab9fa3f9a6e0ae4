"""From a file or folder to what its files hold, in the order of the pages."""

from collections.abc import Callable, Iterable
from pathlib import Path

from notula.deeds.formats import SUFFIXES, read_file
from notula.deeds.formats.markup import NotAPageError
from notula.deeds.formats.spots import Reading
from notula.errors import InputError
from notula.files import natural_key

OnError = Callable[[InputError], None]

_FORMAT_FOLDERS = {"page", "alto", "hocr", "txt", "text", "tsv"}  # exports keep a copy of each page in each


def fail(error: InputError) -> None:
    """What is done about an unusable file unless the caller wants to go on."""
    raise error


def _in_order(paths: Iterable[Path], folder: Path) -> list[Path]:
    visible = (path for path in paths if not any(part.startswith(".") for part in path.relative_to(folder).parts))
    return sorted(visible, key=lambda path: ([natural_key(part) for part in path.with_suffix("").parts], path))


def files_in(folder: Path) -> list[Path]:
    """The files in a readable format, at any depth."""
    found = _in_order((p for p in folder.rglob("*") if p.suffix.lower() in SUFFIXES and not p.is_dir()), folder)
    if not found and any(path.is_file() for path in _in_order(folder.rglob("*"), folder)):
        raise InputError(folder, f"no recogniser's output in this folder ({', '.join(SUFFIXES)})")
    return found


def documents_in(folder: Path) -> list[Path]:
    """Each readable file and each folder directly inside."""
    return _in_order((path for path in folder.iterdir() if path.is_dir() or path.suffix.lower() in SUFFIXES), folder)


def read_page_file(path: Path, *, in_folder: bool) -> Reading | None:
    """None for markup of another kind that lies among the pages in a folder."""
    try:
        return read_file(path)
    except NotAPageError:
        if not in_folder:
            raise
        return None
    except OSError as error:
        raise InputError(path, (error.strerror or "cannot be read").lower()) from None


def read_document(path: Path) -> list[tuple[Path, Reading]]:
    """The files of a document. A page that is there in several formats is read once, from the most telling."""
    in_folder = path.is_dir()
    copies: dict[tuple[str, ...], list[Path]] = {}
    for file in files_in(path) if in_folder else [path]:
        folders = (part for part in file.parent.parts if part.lower() not in _FORMAT_FOLDERS)
        copies.setdefault((*folders, file.stem), []).append(file)
    found = []
    for files in copies.values():
        if len(files) > 1:
            files.sort(key=lambda file: SUFFIXES.index(file.suffix.lower()))
        readings = [(file, reading) for file in files if (reading := read_page_file(file, in_folder=in_folder))]
        found += ([pair for pair in readings if pair[1].spots.height] or readings)[:1]
    return found
