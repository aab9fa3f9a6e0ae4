"""Folders side by side that hold the same pages in different formats, though their names do not say so."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations, islice, pairwise
from pathlib import Path

from notula.deeds.copies import folder_key, page_key
from notula.deeds.formats import format_name, read_file
from notula.errors import InputError

MOST_SIBLINGS = 12  # more folders than this side by side are documents, not formats
COMPARED_PAGES = 3
TRIED_PAGES = 20  # to find so many with words
ALIKE = 0.7  # of two pages' pairs of adjacent words; deeds from one formulary share far fewer


def twin_folders(files: Iterable[Path]) -> dict[Path, Path]:
    """For each folder that repeats another, that other."""
    families: dict[Path, dict[Path, list[Path]]] = defaultdict(lambda: defaultdict(list))
    for file in files:
        families[file.parent.parent][file.parent].append(file)
    twins: dict[Path, Path] = {}
    for folders in families.values():
        for first, second in combinations(folders, 2) if len(folders) <= MOST_SIBLINGS else ():
            if folder_key(first) != folder_key(second) and _are_twins(folders[first], folders[second]):
                twins.setdefault(second, twins.get(first, first))
    return twins


def key_in(folder: Path, file: Path) -> tuple[str, ...]:
    """The key that the file's page would have in another folder."""
    return *folder_key(folder), page_key(file)[-1]


def _are_twins(these: list[Path], those: list[Path]) -> bool:
    by_name = {page_key(file)[-1]: file for file in those}
    pairs = [(file, by_name[name]) for file in these if (name := page_key(file)[-1]) in by_name]
    if 2 * len(pairs) <= min(len(these), len(those)):
        return False
    try:
        if len({format_name(file) for file in pairs[0]}) == 1:
            return False
        texts = ((_word_pairs(one), _word_pairs(other)) for one, other in pairs[:TRIED_PAGES])
        compared = list(islice(((one, other) for one, other in texts if one and other), COMPARED_PAGES))
    except (InputError, OSError):
        return False  # the fault is named when the page is read
    return bool(compared) and all(len(one & other) >= ALIKE * max(len(one), len(other)) for one, other in compared)


def _word_pairs(file: Path) -> set[tuple[str, str]]:
    return set(pairwise(read_file(file).spots["word"]))
