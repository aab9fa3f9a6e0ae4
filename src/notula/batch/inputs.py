"""Find the files to read in a folder, and account for everything else in it."""

import os
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from notula.errors import InputError
from notula.files import is_system_file, natural_key, real_path
from notula.requests import INPUT_SUFFIXES

OVERLAY = ".overlay.png"
_BATCH_FILES = (".notula-*", "notula-manifest.jsonl", "notula-summary.html")  # what a batch keeps for itself


class LeftOut(NamedTuple):
    path: Path
    reason: str  # follows "left out, "


@dataclass
class Contents:
    files: list[Path] = field(default_factory=list)  # in natural order
    left_out: list[LeftOut] = field(default_factory=list)
    failures: list[InputError] = field(default_factory=list)  # what may hold pages, and cannot be opened


def folder_contents(folder: Path) -> Contents:
    """Subfolders are searched too, also where they are links."""
    contents = Contents()
    searched: set[Path] = set()
    waiting = [(folder, True)]  # a stack of paths, each with whether it is a folder
    while waiting:
        path, is_folder = waiting.pop()
        if path != folder and (reason := _reason_to_leave_out(path, is_folder)):
            contents.left_out.append(LeftOut(path, reason))
        elif not is_folder:
            contents.files.append(path)
        elif _is_searched_anyway(path, folder, searched):
            contents.left_out.append(LeftOut(path, "as a link to a folder that is read anyway or lies above"))
        else:
            searched.add(real_path(path))
            try:
                waiting += reversed(_entries(path))
            except OSError as error:
                contents.failures.append(InputError(path, f"the folder cannot be opened: {error.strerror}".lower()))
    return contents


def readable_files(folder: Path) -> list[Path]:
    return folder_contents(folder).files


def _entries(folder: Path) -> list[tuple[Path, bool]]:
    with os.scandir(folder) as listing:
        entries = [entry for entry in listing if not _is_litter(entry.name)]
    entries.sort(key=lambda entry: (natural_key(entry.name), entry.name))
    return [(folder / entry.name, _is_folder(entry)) for entry in entries]


def _is_folder(entry: os.DirEntry[str]) -> bool:
    try:
        return entry.is_dir()
    except OSError:  # a link that runs in a circle, or into a closed folder
        return False


def _is_litter(name: str) -> bool:
    return is_system_file(name) or any(fnmatch(name, pattern) for pattern in _BATCH_FILES)


def _reason_to_leave_out(path: Path, is_folder: bool) -> str | None:
    if path.name.startswith("."):
        return "as hidden"
    if is_folder:
        return None
    if path.name.endswith(OVERLAY):
        return "as overlays"
    if path.suffix.lower() not in INPUT_SUFFIXES:
        leads_nowhere = path.is_symlink() and not os.path.exists(path)  # noqa: PTH110 (Path.exists may raise)
        return "as links that lead nowhere" if leads_nowhere else "as not named like PDFs or images"
    return None


def _is_searched_anyway(subfolder: Path, top: Path, searched: set[Path]) -> bool:
    real = real_path(subfolder)
    if real in searched:
        return True
    if subfolder == top or not subfolder.is_symlink():
        return False
    real_top = real_path(top)
    if real.is_relative_to(real_top):  # it is reached under its own name, unless that is hidden
        return not any(part.startswith(".") for part in real.relative_to(real_top).parts)
    return real_top.is_relative_to(real)
