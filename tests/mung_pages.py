"""Pages of made-up handwriting with their true MuNG graphs, drawn with a wavering pen."""

import cv2
import numpy as np

from notula.notation.mung import Document, Node, runs_of

SPACE = 28


class Pen:
    def __init__(self, rng):
        self.rng, self.nodes = rng, []

    def add(self, kind, corner, mask, *targets):
        left, top, width, height = cv2.boundingRect(mask)
        box = (corner[0] + left, corner[1] + top, corner[0] + left + width, corner[1] + top + height)
        runs = runs_of(mask[top : top + height, left : left + width] > 0)
        self.nodes.append(Node(10 + 3 * len(self.nodes), kind, box, runs, [target.id for target in targets]))
        return self.nodes[-1]

    def stroke(self, kind, points, width, *targets):
        points = np.round(np.array(points) * SPACE).astype(np.int32)
        corner = points.min(0) - width
        mask = np.zeros((np.ptp(points, axis=0) + 2 * width + 1)[::-1], np.uint8)
        cv2.polylines(mask, [points - corner], False, 1, width)
        return self.add(kind, corner.tolist(), mask, *targets)

    def band(self, kind, left, right, y, depth, *targets):
        mask = np.ones((max(2, round(depth * SPACE) + 2), (right - left) * SPACE), np.uint8)
        return self.add(kind, (left * SPACE, round((y - depth / 2) * SPACE) - 1), mask, *targets)

    def head(self, x, y, *targets):
        mask = cv2.ellipse(np.zeros((41, 41), np.uint8), (20, 20), (14, 9), -30, 0, 360, 1, -1)
        return self.add("noteheadFull", (round(x * SPACE) - 20, round(y * SPACE) - 20), mask, *targets)


def made_up_page(seed=0, staves=2, bars=4):
    """Bars of 2/4, each a beamed pair of eighths and a quarter. Returns the graph and each note's step."""
    rng = np.random.default_rng(seed)
    pen, steps = Pen(rng), []
    for middle in 8 + 12 * np.arange(staves):
        right = 8 + 13 * bars
        ruling = {2 * i: pen.band("staffLine", 4, right, middle - i, 0) for i in range(-2, 3)}
        ruling |= {2 * i + 1: pen.band("staffSpace", 4, right, middle - i - 0.5, 1) for i in range(-3, 3)}
        staff = pen.band("staff", 4, right, middle, 4.1, *ruling.values())
        for left in 8 + 13 * np.arange(bars):
            xs, own = left + np.array([2.5, 5.5, 9.5]) + rng.uniform(-0.3, 0.3, 3), rng.integers(-4, 0, 3).tolist()
            ys = middle - np.array(own) / 2
            tips = np.array([ys[:2].min() - 3] * 2 + [ys[2] - 3])
            beam = pen.stroke("beam", [(xs[0] + 0.45, tips[0]), (xs[1] + 0.45, tips[1])], 6)
            for i, (x, y, tip, step) in enumerate(zip(xs, ys, tips, own, strict=True)):
                stem = pen.stroke("stem", [(x + 0.4, y - 0.2), (x + 0.45, tip)], 4)
                pen.head(x, y, stem, *[beam] * (i < 2), staff, ruling[step])
            line = [(left + 12.8, middle - 2), (left + 12.8 + rng.uniform(-0.15, 0.15), middle + 2)]
            pen.stroke("measureSeparator", line, 4, pen.stroke("barline", line, 4), staff)
            steps += own
    return Document(f"page {seed}", pen.nodes), steps


def without_edges(document):
    return Document(document.name, [Node(n.id, n.kind, n.box, n.runs) for n in document.nodes])
