"""Score the linking of lyrics, which MUSCIMA++ lacks, on songs that Verovio engraves.

    python benchmarks/lyric_links.py SCORE...

Each score's first page becomes MuNG boxes without masks. A syllable is right if it is linked from the note that
the score gives it to, and from no note of another staff or of another syllable in its verse.
"""

import sys
from collections import Counter

import verovio
from lxml import etree

from notula.graphs.link.linker import load_linker
from notula.notation.mung import Node

SVG = "{http://www.w3.org/2000/svg}"
KINDS = {"stem": "stem", "slur": "slur", "tie": "tie", "syl": "lyricsText", "rest": "restQuarter"}
KINDS |= {"note": "noteheadFull"}
UNITS_A_PIXEL = 6
LETTER_WIDTH = 0.44  # of the font size, on average; Verovio gives no boxes for text


def role(group):
    return group.get("class", "").partition(" ")[0]


def ancestor(group, name):
    return next((other for other in group.iterancestors() if role(other) == name), None)


def box_of(group):
    rect = group.find(f"{SVG}g[@id='bbox-{group.get('id')}']/{SVG}rect")
    if role(group) == "syl" and (words := group.xpath(".//*[@font-size!='0px'][text()]")):
        text, size = group.find(f"{SVG}text"), float(words[0].get("font-size").removesuffix("px"))
        left, top = float(text.get("x")), float(text.get("y")) - 0.7 * size
        width, height = LETTER_WIDTH * size * sum(len(word.text) for word in words), 0.9 * size
    elif rect is not None:
        left, top, width, height = (float(rect.get(name)) for name in ("x", "y", "width", "height"))
    else:
        return None
    return tuple(round(value / UNITS_A_PIXEL) for value in (left, top, left + width, top + height))


def staff_boxes(system):
    """Verovio draws each bar's stretch of a staff by itself."""
    points = {}
    for bar in system.iterfind(f"{SVG}g"):
        for number, staff in enumerate(group for group in bar if role(group) == "staff"):
            for line in staff.iterfind(f"{SVG}path"):
                x1, y1, x2, y2 = (float(word.lstrip("ML")) / UNITS_A_PIXEL for word in line.get("d").split())
                points.setdefault(number, []).extend([(x1, y1), (x2, y2)])
    for xs, ys in (zip(*own, strict=True) for own in points.values()):
        yield round(min(xs)), round(min(ys)) - 2, round(max(xs)), round(max(ys)) + 3


def outcomes(page):
    groups = [group for group in page.iter(f"{SVG}g") if role(group) in KINDS and box_of(group)]
    groups = [group for group in groups if "bounding-box" not in group.get("class")]
    nodes = [Node(i, KINDS[role(group)], box_of(group)) for i, group in enumerate(groups)]
    for system in (group for group in page.iter(f"{SVG}g") if group.get("class") == "system"):
        nodes += [Node(len(nodes) + i, "staff", box) for i, box in enumerate(staff_boxes(system))]
    load_linker().link(nodes)
    heads = {group: node for group, node in zip(groups, nodes, strict=False) if role(group) == "note"}
    staves = {node.id for node in nodes if node.kind == "staff"}
    sung = [(node, heads.get(ancestor(g, "note"))) for g, node in zip(groups, nodes, strict=False) if role(g) == "syl"]
    sung = [(syllable, head) for syllable, head in sung if head]
    for syllable, own in sung:
        found = [head for head in heads.values() if syllable.id in head.targets]
        in_verse = [head for other, head in sung if other.box[1] < syllable.centre[1] < other.box[3]]
        stray = any(staves & set(head.targets) != staves & set(own.targets) for head in found)
        stolen = any(head in in_verse and head is not own for head in found)
        yield "missed" if own not in found else "another staff" if stray else "another syllable" if stolen else "right"


if __name__ == "__main__":
    verovio.enableLog(verovio.LOG_OFF)
    toolkit, counts = verovio.toolkit(), Counter()
    toolkit.setOptions({"svgBoundingBoxes": True})
    for path in sys.argv[1:]:
        toolkit.loadFile(path)
        counts.update(outcomes(etree.fromstring(toolkit.renderToSVG(1).encode())))
    for outcome, count in counts.most_common():
        print(f"{outcome:18}{count:6}{100 * count / counts.total():7.1f}%")
