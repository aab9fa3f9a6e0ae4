"""Fit the probability that a handwritten bar is right, on a folder of MuNG files. Its test pages are left alone.

python -m notula.graphs.pages.calibrate MUNG_FOLDER > doubt.json

A page's truth is what the reader makes of its true symbols.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import notula
from notula.graphs.corpus import page_ink, split_pages
from notula.graphs.geometry import MungGeometry
from notula.graphs.pages.labels import label_page
from notula.notation.mung import read_mung
from notula.notation.vocabulary import NODE
from notula.reader import pipeline
from notula.training.calibrate import Example, examples_in, report
from notula.training.compare import as_xml
from notula.training.truth import recognised, true_output

_MOST_PAGES = 60


def examples(path: Path) -> Iterator[Example]:
    nodes = read_mung(path).nodes
    draft = label_page(MungGeometry(nodes))
    draft.marks = [mark for mark in draft.marks if not str(mark.labels["kind"]).startswith(NODE)]
    seen = replace(recognised(true_output(draft.finish())), handwritten=True)
    truth = pipeline.interpret([pipeline.lay_out(seen)])
    yield from examples_in(notula.read(255 - page_ink(path, nodes), handwritten=True), as_xml(truth))


if __name__ == "__main__":
    pages = split_pages(Path(sys.argv[1]))[0]
    print(report([own for path in pages[:: max(1, len(pages) // _MOST_PAGES)] for own in examples(path)]))
