"""Recognising copies of one page, by their names or by their bytes."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

from notula.deeds import archives
from notula.deeds.formats import SUFFIXES

PageKey = tuple[str, ...]

_FORMAT = r"(?:page-?xml|page|alto|hocr|txt|text|tsv|xml|idx|prix|fulltext|ocr|htr|gt)"
_FORMAT_WORD = re.compile(rf"(?<![^-_ .]){_FORMAT}(?![^-_ .])", re.IGNORECASE)
_FORMAT_ENDING = re.compile(rf"(?<=\d)[-_.]{_FORMAT}$|\.(?:{_FORMAT}|jpe?g|png|tiff?)$", re.IGNORECASE)
_OCRD_GROUP = re.compile(r"OCR-D-[\w-]+", re.IGNORECASE)
_ESCRIPTORIUM_EXPORT = re.compile(r"(export_doc\d+)_.*_(?:pagexml|alto|text)_\d{12,14}")
_GROUND_TRUTH, _CORRECTED = (re.compile(rf"(?<![^-_ .]){word}(?![^-_ .])", re.IGNORECASE) for word in ("gt", "cor"))


def _without_format(folder: str) -> str:
    """Empty for a folder that is named only for a format or a step: `alto`, `GT-PAGE`, `OCR-D-OCR-TESS`."""
    folder = re.sub(r"(?i)(\.ocrd)?\.zip$", "", folder)
    if export := _ESCRIPTORIUM_EXPORT.fullmatch(folder):
        return export[1]
    if _OCRD_GROUP.fullmatch(folder):
        return ""
    rest, count = _FORMAT_WORD.subn("", folder)
    if not count:
        return folder
    rest = rest.strip("-_ .")
    # The slash keeps `barrio alto` apart from `barrio`, while `vol1_alto` still meets `vol1_page`.
    return f"{rest}/" if rest else ""


def is_format_folder(name: str) -> bool:
    return not _without_format(name)


@lru_cache(maxsize=1024)
def folder_key(folder: Path) -> PageKey:
    return tuple(name for part in folder.parts if (name := _without_format(part)))


def page_key(file: Path) -> PageKey:
    """What the paths of one page's copies have in common."""
    stem, folder = file.stem, file.parent
    if export := _ESCRIPTORIUM_EXPORT.fullmatch(stem):
        stem = export[1]
    elif is_format_folder(folder.name) and folder.name:
        stem = stem.removeprefix(f"{folder.name}_")  # OCR-D names a file for its group
    return (*folder_key(folder), _FORMAT_ENDING.sub("", stem))


def preference(file: Path) -> tuple[bool, bool, int, bool]:
    """Sorts a page's copies: ground truth, then corrected text, then by how much the format tells."""
    suffix, folder = file.suffix.lower(), file.parent.name
    is_alto = suffix == ".alto" or "alto" in re.split(r"[-_ .]", f"{folder} {file.stem}".lower())
    kind = SUFFIXES.index(suffix if suffix in SUFFIXES else ".xml")
    return not _GROUND_TRUTH.search(folder), not _CORRECTED.search(folder), kind, is_alto


def same_folders(these: Mapping[Path, str], those: Mapping[Path, str]) -> dict[Path, Path]:
    """Pairs a folder of these files with one of those, if most of its files are there under the same name.

    Each file comes with its fingerprint. A blank page or two that happen to be alike do not make a pair.
    """
    homes = defaultdict(list)
    for file, fingerprint in those.items():
        homes[file.name, fingerprint].append(file.parent)
    votes: dict[Path, Counter[Path]] = defaultdict(Counter)
    for file, fingerprint in these.items():
        votes[file.parent].update(homes.get((file.name, fingerprint), ()))
    sizes = Counter(file.parent for file in these)
    pairs = {}
    for folder, counts in votes.items():
        for other, count in counts.most_common(1):
            if 2 * count > sizes[folder]:
                pairs[folder] = other
    return pairs


def not_yet_unpacked(members: list[Path], others: Mapping[str, list[Path]]) -> list[Path]:
    """The members of a zip, without those of which a copy is among the other files, which are given by name."""
    sizes = {(member.name, archives.size(member)) for member in members}
    namesakes = [file for name in {member.name for member in members} for file in others.get(name, ())]
    likely = [file for file in namesakes if archives.exists(file) and (file.name, archives.size(file)) in sizes]
    pairs = same_folders(*({file: archives.fingerprint(file) for file in files} for files in (members, likely)))
    present = set(namesakes)
    return [file for file in members if file.parent not in pairs or pairs[file.parent] / file.name not in present]
