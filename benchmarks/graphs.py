"""Time linking, and reading handwriting, on a small input and on one ten times larger.

    python benchmarks/graphs.py MUSCIMA_FOLDER

Accuracy comes from `notula graph evaluate` and `notula graph evaluate-pages`.
"""

import sys
import tempfile
import time
from pathlib import Path

import cv2
from reader import NOTULA, measure

from notula.graphs.corpus import page_ink, split_pages
from notula.graphs.link.linker import load_linker
from notula.notation.mung import STAFF_OBJECTS, Document, Node, read_mung

LINK = """import sys
from notula.graphs.link.linker import load_linker
from notula.notation.mung import read_mung
page = read_mung(sys.argv[1]); load_linker().link(page.nodes); page.write(sys.argv[1] + '.out')"""
READ = "import sys, notula; notula.read(sys.argv[1:], handwritten=True).write(sys.argv[1] + '.musicxml')"


def scroll(pages, symbols):
    """Pages one below another, cut off after this many symbols."""
    nodes, top = [], 0
    while symbols > 0:
        for node in sorted(pages[0].nodes, key=lambda node: node.box[1]):
            left, y, right, bottom = node.box
            if symbols > 0:
                nodes.append(Node(len(nodes), node.kind, (left, top + y, right, top + bottom), node.runs))
                symbols -= node.kind not in STAFF_OBJECTS
        pages, top = [*pages[1:], pages[0]], max(node.box[3] for node in nodes)
    return nodes


def median_ms(work, nodes):
    times = []
    for _ in range(7):
        start = time.process_time()
        work(nodes)
        times.append(1000 * (time.process_time() - start))
    return sorted(times)[3]


def main(data, scratch):
    pages, linker = [read_mung(path) for path in split_pages(data)[1]], load_linker()
    for count in 1_000, 10_000, 100_000:
        nodes = scroll(pages, count)
        alone, whole = (median_ms(work, nodes) for work in (linker.edges, linker.link))
        print(f"{count} symbols: {alone:.0f} ms, with the edges to staves {whole:.0f} ms")
        if count < 100_000:
            Document("scroll", nodes).write(path := scratch / f"{count}.xml")
            measure(f"link {count} symbols, command", 0, [*NOTULA, "graph", "link", path, "-o", scratch / "out"])
            measure(f"link {count} symbols, Python", 0, [sys.executable, "-c", LINK, path])
    images = [scratch / f"{page.name}.png" for page in pages]
    for page, image in zip(pages, images, strict=True):
        cv2.imwrite(str(image), 255 - page_ink(image, page.nodes))
    for count in 2, 20:
        command = [*NOTULA, "read", "--handwritten", "--mung", *images[:count], "-o", scratch / f"read{count}"]
        measure(f"{count} handwritten pages, command", count, command)
        measure(f"{count} handwritten pages, Python", count, [sys.executable, "-c", READ, *images[:count]])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(sys.argv[1]), Path(temporary))
