"""From the paths that a user gives to a list of things to read, each with a result name of its own."""

import unicodedata
from collections import Counter
from itertools import count
from pathlib import Path
from typing import NamedTuple

from notula.errors import InputError, UsageError
from notula.files import natural_order
from notula.requests import INPUT_SUFFIXES, OUTPUT_SUFFIXES, check_suffix

OVERLAY = ".overlay"


class Job(NamedTuple):
    sources: list[Path]
    target: Path
    named: bool = False  # the user spelled out this very file, and so means to replace it

    def in_the_way(self, path: Path) -> InputError:
        return InputError(self.sources[0], f"{path} exists already; --force replaces it")


def readable_files(folder: Path) -> list[Path]:
    found = [
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in INPUT_SUFFIXES and not path.stem.endswith(OVERLAY) and not path.is_dir()
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    ]
    return sorted(found, key=natural_order)


def plan(inputs: list[Path], output: Path | None, *, merge: bool, suffix: str) -> tuple[list[Job], list[InputError]]:
    """The jobs, and the folders that hold nothing to read."""
    places: dict[Path, tuple[Path, Path]] = {}  # real path -> the file, and its subfolder in the output
    empty = []
    for given in inputs:
        files = readable_files(given) if given.is_dir() else [given]
        if not files:
            empty.append(InputError(given, "no PDFs or images in this folder"))
        for file in files:
            places.setdefault(file.resolve(), (file, file.parent.relative_to(given) if file != given else Path()))
    sources = [file for file, _ in places.values()]
    if not sources:
        return [], empty
    if merge or (len(inputs) == 1 and not inputs[0].is_dir()):
        sources.sort(key=natural_order)
        name = inputs[0].resolve() if len(inputs) == 1 and inputs[0].is_dir() else sources[0].with_suffix("")
        return [_one_job(sources, name, output, suffix)], empty
    if output and (output.is_file() or (output.suffix.lower() in OUTPUT_SUFFIXES and not output.is_dir())):
        raise UsageError(f"{output}: several inputs need a folder for -o; --merge joins them into one file")
    folders = [output / inner if output else file.parent for file, inner in places.values()]
    names = _distinct_names(sources, folders)
    return [Job([file], name.with_name(name.name + suffix)) for file, name in zip(sources, names, strict=True)], empty


def _one_job(sources: list[Path], name: Path, output: Path | None, suffix: str) -> Job:
    if output is None or output.is_dir():
        return Job(sources, (output or name.parent) / (name.name + suffix))
    check_suffix(output)
    if any(output.resolve() == source.resolve() for source in sources):
        raise UsageError(f"{output}: the result would replace an input")
    return Job(sources, output, named=True)


def _distinct_names(sources: list[Path], folders: list[Path]) -> list[Path]:
    """Each file's stem, lengthened by its type, its folder or a number where stems clash."""
    names = [folder / source.stem for source, folder in zip(sources, folders, strict=True)]
    uses = Counter(map(_key, names))
    kinds = Counter((_key(name), source.suffix.lower()) for name, source in zip(names, sources, strict=True))
    taken = set(uses)
    for i, (name, source) in enumerate(zip(names, sources, strict=True)):
        if uses[_key(name)] > 1:
            detail = (
                source.suffix[1:] if kinds[_key(name), source.suffix.lower()] == 1 else source.resolve().parent.name
            )
            options = (name.with_name(f"{name.name}-{detail}" + f"-{n}" * (n > 1)) for n in count(1))
            names[i] = next(option for option in options if _key(option) not in taken)
            taken.add(_key(names[i]))
    return names


def _key(path: Path) -> str:
    """Some file systems do not tell case, or the two ways to write an accent, apart."""
    return unicodedata.normalize("NFC", str(path.absolute())).casefold()
