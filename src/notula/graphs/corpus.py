"""A folder of MuNG pages, such as MUSCIMA++: its files, its test pages, and the ink that its masks hold."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from notula.errors import InputError
from notula.files import natural_key
from notula.notation.mung import Node
from notula.xml_input import read_xml

WEIGHTS = Path(__file__).parent.parent / "models" / "muscima"
# For the card of every model trained on MUSCIMA++.
LICENCE = {
    "licence": "CC-BY-NC-SA-4.0",
    "credit": "Trained on MUSCIMA++ (Hajič jr. and Pecina, 2017), from CVC-MUSCIMA (Fornés et al., 2012)",
}
OFFICIAL_TEST = Path("splits", "testset-independent.txt")
MOST_PIXELS = 200_000_000


def find_pages(folder: Path) -> list[Path]:
    """The MuNG files in a folder, or in its `annotations` if it has one."""
    if not folder.is_dir():
        return [folder]
    inner = folder / "annotations"
    files = (inner if inner.is_dir() else folder).iterdir()
    found = [path for path in files if path.suffix.lower() == ".xml" and not path.name.startswith(".")]
    if not found:
        raise InputError(folder, "no MuNG files (.xml) in this folder")
    return sorted(found, key=lambda path: natural_key(path.name))


def split_pages(folder: Path, test_list: Path | None = None) -> tuple[list[Path], list[Path]]:
    """The pages to train on and those to test on.

    The test pages are named in `test_list`, one a line, or else in the folder's own writer-independent list.
    With neither there are none.
    """
    pages = find_pages(folder)
    if test_list is None:  # the annotations may be given in place of the folder that holds them
        lists = (home / OFFICIAL_TEST for home in (folder, folder.resolve().parent))
        if not (test_list := next(filter(Path.exists, lists), None)):
            return pages, []
    lines = test_list.read_text("utf-8-sig", "replace").splitlines()
    names = {Path(line.strip()).name.casefold().removesuffix(".xml") for line in lines}
    test = [page for page in pages if page.stem.casefold() in names]
    if not test and test_list.parts[-2:] != OFFICIAL_TEST.parts:
        raise InputError(test_list, f"it names none of the pages in {folder}")
    return [page for page in pages if page not in test], test


def licence_of(pages: Iterable[Path], start_card: dict[str, Any] | None = None) -> dict[str, str]:
    """What a new model's card should say. MUSCIMA++'s licence passes to all that is trained on it, or from that."""
    inherits = (start_card or {}).get("licence") == LICENCE["licence"]
    inherits = inherits or any(str(read_xml(page).get("dataset")).upper().startswith("MUSCIMA") for page in pages)
    return LICENCE if inherits else {"licence": "that of its training pages"}


def page_ink(source: Path, nodes: Iterable[Node], margin: int = 100) -> np.ndarray:
    """A page drawn from its nodes' masks: 255 for ink, 0 for paper."""
    drawn = [node for node in nodes if node.kind not in ("staff", "staffSpace") and node.runs is not None]
    if not drawn:
        raise InputError(source, "its nodes have no masks, so there is no image to learn from")
    width, height = np.max([node.box[2:] for node in drawn], 0) + margin
    if width * height > MOST_PIXELS:
        raise InputError(source, f"the page has more than {MOST_PIXELS // 10**6} million pixels")
    ink = np.zeros((height, width), np.uint8)
    for node in drawn:
        left, top, right, bottom = node.box
        ink[top:bottom, left:right][node.mask] = 255
    return ink
