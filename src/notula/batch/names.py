"""Names for results, such that no input's files take the place of another's."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from itertools import count
from pathlib import Path

_PIECE_OR_PAGE = re.compile(r"\.p?[0-9]+$")  # as in NAME.2.musicxml and NAME.p3.overlay.png


def name_key(path: Path) -> str:
    """Some file systems do not tell case, or the two ways to write an accent, apart."""
    return unicodedata.normalize("NFC", str(path.absolute())).casefold()


class Stems:
    """The names in use, each a path without its suffix.

    `numbered` says that a result may come with numbered files. Then `op` cannot be used beside `op.1`.
    """

    def __init__(self, stems: Iterable[Path], *, numbered: bool) -> None:
        self._numbered = numbered
        self._keys: set[str] = set()
        self._shortened: set[str] = set()  # `op` for `op.1`
        for stem in stems:
            self._add(stem)

    def would_number_onto_another(self, stem: Path) -> bool:
        return self._numbered and name_key(stem) in self._shortened

    def lengthened(self, stem: Path, detail: str) -> Path:
        """A free name with this detail added, and a number too if need be. It is then in use."""
        for number in count(1):
            longer = stem.with_name(f"{stem.name}-{detail}" + (f"-{number}" if number > 1 else ""))
            if name_key(longer) not in self._keys and not self.would_number_onto_another(longer):
                break
        self._add(longer)
        return longer

    def _add(self, stem: Path) -> None:
        key = name_key(stem)
        self._keys.add(key)
        if ending := _PIECE_OR_PAGE.search(key):
            self._shortened.add(key[: ending.start()])


def distinct_stems(sources: list[Path], folders: list[Path], *, numbered: bool) -> list[Path]:
    """Each file's stem in its result's folder, lengthened by its type or by its own folder where stems clash."""
    stems = [folder / source.stem for source, folder in zip(sources, folders, strict=True)]
    in_use = Stems(stems, numbered=numbered)
    uses = Counter(map(name_key, stems))
    uses_by_type = Counter((name_key(stem), source.suffix.lower()) for stem, source in zip(stems, sources, strict=True))
    distinct = []
    for stem, source in zip(stems, sources, strict=True):
        if uses[name_key(stem)] > 1 or in_use.would_number_onto_another(stem):
            type_tells = uses_by_type[name_key(stem), source.suffix.lower()] == 1
            stem = in_use.lengthened(stem, source.suffix[1:] if type_tells else folder_name(source))
        distinct.append(stem)
    return distinct


def folder_name(source: Path) -> str:
    return source.parent.resolve().name
