"""Imports point one way, even those inside functions."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import notula

SOURCE = Path(notula.__file__).parent.parent
# What each part of the reader must not know of.
FORBIDDEN = {
    "notation": ["reader", "corrections", "review", "batch", "training"],
    "reader": ["corrections", "review", "batch", "training", "graphs", "staves"],
    "reader.recognise": ["reader.layout", "reader.interpret", "reader.record", "reader.pipeline"],
    "reader.layout": ["reader.interpret", "reader.pipeline"],
    "reader.interpret": ["reader.layout", "reader.pipeline"],
    "corrections": ["review", "batch", "training"],
    "tunes": ["review", "deeds", "training"],
    "graphs.pages.reading": ["reader.pipeline", "training"],
}


@pytest.fixture(scope="module")
def imports():
    """For each module, those of the package that it imports when it runs."""
    paths = {".".join(path.relative_to(SOURCE).with_suffix("").parts): path for path in SOURCE.glob("notula/**/*.py")}
    paths = {name.removesuffix(".__init__"): path for name, path in paths.items()}
    return {name: set(imported(ast.parse(path.read_bytes()), paths)) - {name, "notula"} for name, path in paths.items()}


def imported(node, modules):
    if isinstance(node, ast.ImportFrom) and node.module in modules:
        names = (f"{node.module}.{alias.name}" for alias in node.names)
        yield from (name if name in modules else node.module for name in names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported(child, modules)


def is_within(module, part):
    return f"{module}.".startswith(f"notula.{part}.")


def test_there_are_no_circles(imports):
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 100


@pytest.mark.parametrize("part", FORBIDDEN)
def test_each_part_keeps_to_those_below_it(imports, part):
    reached, waiting = set(), [module for module in imports if is_within(module, part)]
    assert waiting
    while waiting:
        new = imports[waiting.pop()] - reached
        reached |= new
        waiting += new
    assert [module for module in reached if any(is_within(module, other) for other in FORBIDDEN[part])] == []
