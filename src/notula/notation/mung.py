"""MuNG, the XML in which researchers exchange notation graphs. Versions 1 and 2 are read."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import IO

import numpy as np
from lxml import etree

from notula.errors import InputError
from notula.files import replacing
from notula.notation.graph import Box
from notula.notation.mung_names import USUAL_NAMES
from notula.xml_input import read_xml

STAFF_OBJECTS = ("staff", "staffLine", "staffSpace")
MOST_NODES = 200_000  # a full page has about 1,000
FARTHEST = 1_000_000  # pixels


@dataclass(eq=False, slots=True)
class Node:
    id: int
    kind: str  # the class, as MUSCIMA++ 2.0 names it
    box: Box
    runs: np.ndarray | None = None  # the mask, row by row: where each run of ink starts and ends
    targets: list[int] = field(default_factory=list)  # ids
    probability: float | None = None  # of a detected node
    spelling: str | None = None  # the class as its file names it, if that differs

    @property
    def centre(self) -> tuple[float, float]:
        return (self.box[0] + self.box[2]) / 2, (self.box[1] + self.box[3]) / 2

    @property
    def mask(self) -> np.ndarray:
        """Of the box's shape. A node with no mask fills its box."""
        shape = self.box[3] - self.box[1], self.box[2] - self.box[0]
        if self.runs is None:
            return np.ones(shape, bool)
        lengths = np.diff(self.runs.ravel(), prepend=0, append=shape[0] * shape[1])
        return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths).reshape(shape)


@dataclass
class Document:
    name: str
    nodes: list[Node]
    source: etree._Element | None = None  # the file as it was read, so that writing changes only the edges

    @property
    def edges(self) -> set[tuple[int, int]]:
        return {(node.id, target) for node in self.nodes for target in node.targets}

    def write(self, path: str | PathLike[str]) -> None:
        with replacing(Path(path)) as file:
            write_mung(self, file)


def runs_of(mask: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(mask.ravel(), prepend=False, append=False)).reshape(-1, 2)


def read_mung(source: str | PathLike[str]) -> Document:
    path = Path(source)
    root = read_xml(path, comments=True)
    if root.tag not in ("Nodes", "CropObjectList"):
        raise InputError(path, "not a MuNG file: it starts with neither <Nodes> nor <CropObjectList>")
    elements = _elements(root)
    if len(elements) > MOST_NODES:
        raise InputError(path, f"more than {MOST_NODES:,} nodes")
    nodes: dict[int, Node] = {}
    sources = {}
    for element in elements:
        fields = {str(child.tag): (child.text or "").strip() for child in element}
        try:
            node = _node(fields)
            sources[node.id] = _ids(fields, "Inlinks")
            if nodes.setdefault(node.id, node) is not node:
                raise ValueError("another node has the same Id")
        except ValueError as error:
            name = f"node {fields['Id'][:20]}" if fields.get("Id") else f"the node on line {element.sourceline}"
            raise InputError(path, f"{name}: {error}") from None
    for node in nodes.values():
        for way, others in (("to", node.targets), ("from", sources[node.id])):
            if missing := [other for other in others if other not in nodes]:
                raise InputError(path, f"node {node.id}: an edge {way} node {missing[0]}, which is not in the file")
    return Document(path.stem, list(nodes.values()), root)


def _elements(root: etree._Element) -> list[etree._Element]:
    return list(root.iter("Node", "CropObject"))


def _node(fields: dict[str, str]) -> Node:
    kind = fields.get("ClassName") or fields.get("MLClassName")
    if not kind:
        raise ValueError("it has no ClassName")
    left, top, width, height = (_number(fields.get(name), name) for name in ("Left", "Top", "Width", "Height"))
    if min(left, top, width, height) < 0:
        raise ValueError(f"its box is negative (left {left}, top {top}, width {width}, height {height})")
    if max(left + width, top + height) > FARTHEST:
        raise ValueError(f"its box reaches past {FARTHEST:,} pixels")
    box, runs = (left, top, left + width, top + height), _runs(fields.get("Mask", ""), width * height)
    number, targets = _number(fields.get("Id"), "Id"), _ids(fields, "Outlinks")
    if kind in USUAL_NAMES:
        return Node(number, USUAL_NAMES[kind], box, runs, targets, spelling=kind)
    return Node(number, kind, box, runs, targets)


def _number(text: str | None, name: str) -> int:
    if not text:
        raise ValueError(f"it has no {name}")
    try:
        return round(float(text))
    except (ValueError, OverflowError):
        raise ValueError(f"its {name} holds {text[:20]!r}, which is not a number") from None


def _ids(fields: dict[str, str], name: str) -> list[int]:
    return [_number(word, name) for word in fields.get(name, "").split()]


def _runs(text: str, area: int) -> np.ndarray | None:
    """A mask is written as runs (`0:3 1:2`), or in early files as a digit for each pixel."""
    if text in ("", "None"):
        return None
    try:
        numbers = np.fromstring(text.replace(":", " "), np.int64, sep=" ")
        values, lengths = numbers.reshape(-1, 2).T if ":" in text else (numbers, np.ones_like(numbers))
    except ValueError:
        raise ValueError("its Mask cannot be read") from None
    ends = lengths.cumsum()
    if not 0 <= lengths.min() <= lengths.max() <= area or ends[-1] > area:
        raise ValueError("its Mask does not fit its box")
    ink = (values > 0) & (lengths > 0)
    return np.column_stack([ends - lengths, ends])[ink]


def write_mung(document: Document, file: IO[bytes]) -> None:
    root = _new_tree(document) if document.source is None else deepcopy(document.source.getroottree()).getroot()
    sources = defaultdict(list)
    for source, target in sorted(document.edges):
        sources[target].append(source)
    for element, node in zip(_elements(root), document.nodes, strict=True):
        for name in element.iter("MLClassName"):  # the earliest spelling, which the mung package does not know
            name.tag = "ClassName"
        for old in list(element.iterchildren("Inlinks", "Outlinks")):
            element.remove(old)
        _put_links(element, (("Inlinks", sources[node.id]), ("Outlinks", node.targets)))
    etree.indent(root, "    ")
    file.write(etree.tostring(root.getroottree(), encoding="utf-8", xml_declaration=True) + b"\n")


def _put_links(element: etree._Element, lists: Iterable[tuple[str, Sequence[int]]]) -> None:
    data = element.find("Data")  # the schema has it last
    for tag, ids in lists:
        if ids:
            links = etree.SubElement(element, tag)
            links.text = " ".join(map(str, ids))
            if data is not None:
                data.addprevious(links)


def _new_tree(document: Document) -> etree._Element:
    root = etree.Element("Nodes", dataset="Notula", document="".join(filter(str.isprintable, document.name)))
    for node in document.nodes:
        left, top, right, bottom = node.box
        fields = {"Id": node.id, "ClassName": node.spelling or node.kind, "Top": top, "Left": left}
        fields |= {"Width": right - left, "Height": bottom - top, "Mask": _mask_text(node)}
        element = etree.SubElement(root, "Node")
        for tag, value in fields.items():
            etree.SubElement(element, tag).text = str(value)
        if node.probability is not None:
            item = etree.SubElement(etree.SubElement(element, "Data"), "DataItem", key="probability", type="float")
            item.text = f"{node.probability:.3f}"
    return root


def _mask_text(node: Node) -> str:
    if node.runs is None:
        return "None"
    left, top, right, bottom = node.box
    lengths = np.diff(node.runs.ravel(), prepend=0, append=(right - left) * (bottom - top))
    return " ".join(f"{i % 2}:{length}" for i, length in enumerate(lengths.tolist()))
