"""Link a MuNG file, or score a linker on it."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from notula.errors import InputError, UsageError
from notula.graphs.link.linker import Linker
from notula.notation.mung import Document, read_mung


def link_file(path: Path, linker: Linker, *, keep: bool = False) -> tuple[Document, Document, Counter[str]]:
    """The file as it is, the same with the linker's edges, and the classes that the linker does not know."""
    given = read_mung(path)
    linked = replace(given, nodes=[replace(node) for node in given.nodes])
    try:
        linker.link(linked.nodes)
    except UsageError as error:
        raise InputError(path, str(error)) from None
    if keep:
        for node, old in zip(linked.nodes, given.nodes, strict=True):
            node.targets = sorted({*node.targets, *old.targets})
    return given, linked, Counter(node.kind for node in linker.unknown(given.nodes))
