"""Shapes that no font here has, made from geometry: each function gives several versions of its sign."""

from collections.abc import Callable

import numpy as np

from notula.training.synthesis.drawing.outlines import Outline, smufl_outline
from notula.training.synthesis.drawing.pen import joined, traced, written

Rng = np.random.Generator

# The corners of heads that are polygons, in a unit square.
_ARC = np.linspace(0, np.pi, 9)
_CORNERS = {
    "triangle": [(0, 1), (0.5, 0), (1, 1)],
    "inverted triangle": [(0, 0), (1, 0), (0.5, 1)],
    "diamond": [(0, 0.5), (0.5, 0), (1, 0.5), (0.5, 1)],
    "square": [(0, 0), (1, 0), (1, 1), (0, 1)],
    "fa up": [(0, 0), (1, 0), (1, 1)],
    "fa down": [(0, 0), (1, 1), (0, 1)],
    "re": [(1, 0), *zip(0.5 + 0.5 * np.cos(_ARC), 0.3 + 0.7 * np.sin(_ARC), strict=True), (0, 0)],
    "ti": [*zip(0.5 + 0.5 * np.cos(_ARC), 0.35 - 0.35 * np.sin(_ARC), strict=True), (0.5, 1)],
}
_FLAG_BOX_HEIGHTS = (3.0, 3.2, 3.9, 4.7)  # staff spaces, for one to four flags


def oval(width: float = 1.0, height: float = 1.0, tilt: float = 0.0, power: float = 1.0) -> np.ndarray:
    """About the origin. A `power` below 1 makes it squarer."""
    angles = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    x, y = (np.sign(v) * abs(v) ** power for v in (np.cos(angles), np.sin(angles)))
    turned = (width * x + 1j * height * y) * np.exp(-1j * tilt)
    return np.column_stack([turned.real, turned.imag])


def _bar(left: float, top: float, right: float, bottom: float, rise: float = 0.0) -> np.ndarray:
    return np.array([(left, top), (right, top - rise), (right, bottom - rise), (left, bottom)])


def _hollow(polygon: np.ndarray, hole: tuple[float, float]) -> Outline:
    """`hole` is the share of the width and of the height that is left white."""
    middle = polygon.mean(0)
    return [polygon, middle + (polygon - middle) * hole]


def _lines(*rows: tuple[float, float, float, float]) -> list[np.ndarray]:
    return list(np.reshape(rows, (-1, 2, 2)))


def _circle(radius: float) -> np.ndarray:
    return np.concatenate([oval(radius, radius)] * 2)[:25]


def black_heads(rng: Rng) -> list[Outline]:
    return [[oval(1, rng.uniform(0.62, 0.9), rng.uniform(0.1, 0.7), rng.uniform(0.85, 1.05))] for _ in range(12)]


def half_heads(rng: Rng) -> list[Outline]:
    u = rng.uniform
    return [
        [oval(1, u(0.65, 0.8), tilt, u(0.8, 1)), oval(u(0.75, 0.9), u(0.25, 0.52), tilt + u(-0.1, 0.2))]
        for tilt in u(0.3, 0.7, 14)
    ]


def whole_heads(rng: Rng) -> list[Outline]:
    u = rng.uniform
    return [[oval(1, 0.62), oval(u(0.48, 0.6), u(0.25, 0.48), tilt)] for tilt in u(-1.6, 0.9, 10)]


def dashed_off_heads(rng: Rng) -> list[Outline]:
    """A filled head that is one short stroke of a broad pen."""
    return [[oval(1, rng.uniform(0.4, 0.75), rng.uniform(0.4, 0.9), rng.uniform(0.7, 1.2))] for _ in range(10)]


def ring_heads(rng: Rng) -> list[Outline]:
    """An open head whose line is equally thin all round."""
    u = rng.uniform
    return [_hollow(oval(1, u(0.6, 0.95), u(0, 0.8), u(0.9, 1.3)), (u(0.6, 0.78), u(0.55, 0.75))) for _ in range(10)]


def head_shapes(shape: str, is_open: bool, rng: Rng) -> list[Outline]:
    """Heads of drums and of shape notes."""
    u = rng.uniform
    if shape in _CORNERS:
        polygon = np.array(_CORNERS[shape], float)
        return [_hollow(polygon, (u(0.6, 0.85), u(0.4, 0.7))) if is_open else [polygon] for _ in range(4)]
    strokes = {
        "x": _lines((0, 0, 1.15, 1), (0, 1, 1.15, 0)),
        "cross": _lines((0, 0.5, 1.1, 0.5), (0.55, 0, 0.55, 1)),
        "circle-x": [_circle(0.55), *_lines((-0.38, -0.38, 0.38, 0.38), (-0.38, 0.38, 0.38, -0.38))],
    }[shape]
    if is_open:  # the outline of a fat cross
        return [traced([np.concatenate([c, c[:1]]) for c in traced(strokes, fat)], 0.1) for fat in u(0.3, 0.42, 3)]
    return [traced(strokes, width) for width in u(0.07, 0.14 if shape == "circle-x" else 0.22, 6)]


def slashes(rng: Rng, *, is_open: bool = False) -> list[Outline]:
    widths = rng.uniform(0.4, 0.6, 6) if is_open else rng.uniform(0.16, 0.45, 8)
    polygons = [np.array([(0, 1), (1 - width, 0), (1, 0), (width, 1)]) for width in widths]
    return [_hollow(polygon, (0.72, 0.8)) if is_open else [polygon] for polygon in polygons]


def square_breves(rng: Rng) -> list[Outline]:
    return [
        [
            *(_bar(x, 0, x + post, 1) for x in (0, 1 - post)),
            *(_bar(post, y, 1 - post, y + thick) for y in (reach, 1 - reach - thick)),
        ]
        for post, thick, reach in rng.uniform((0.06, 0.15, 0.1), (0.12, 0.24, 0.2), (4, 3))
    ]


def ladder_c_clefs(rng: Rng) -> list[Outline]:
    """The C clef of the nineteenth century."""
    return [
        [
            *(_bar(0, 0, 0.17, 1), _bar(0.26, 0, 0.32, 1)),
            *(_bar(0.32, y, 0.9, y + thick, rise) for y in (0.44 - thick, 0.56 + rise)),
            *(_bar(0.9, 0.44 - reach, 1, 0.45 - rise), _bar(0.9, 0.55, 1, 0.56 + reach)),
        ]
        for thick, rise, reach in rng.uniform((0.1, 0, 0.25), (0.2, 0.05, 0.44), (4, 3))
    ]


def k_shaped_c_clefs(rng: Rng) -> list[Outline]:
    strokes = "0,0 0,4 | .5,0 .5,4 | .5,1.6 1.9,1.3 1.9,.2 | .5,2.4 1.9,2.7 1.9,3.8"
    return [written(strokes, rng, nib=nib, shake=0.04) for nib in (0.3, 0.45, 0.6)]


def reversed_f_clefs(_: Rng) -> list[Outline]:
    """The older F clef curls the other way."""
    clefs = [smufl_outline(font, "E062") for font in ("Leipzig", "Bravura")]
    for clef in clefs:
        body = max(clef, key=len)
        body[:, 0] = body[:, 0].max() + body[:, 0].min() - body[:, 0]
    return clefs


def percussion_clefs(rng: Rng) -> list[Outline]:
    pairs = [[_bar(0, 0, width, 1), _bar(1 - width, 0, 1, 1)] for width in rng.uniform(0.2, 0.4, 4)]
    return [*pairs, _hollow(_bar(0, 0, 1, 1), (0.7, 0.75))]


def mirrored_rests(_: Rng) -> list[Outline]:
    """The older quarter rest mirrors the eighth rest."""
    return [[contour * (-1, 1) for contour in smufl_outline("Leipzig", "E4E6")]]


def angular_rests(rng: Rng, *, hooks: int, mirrored: bool = False) -> list[Outline]:
    """Early plates and movable type make a rest of hooks on a stem. A quarter rest mirrors an eighth rest."""
    rests = []
    for _ in range(16):
        lean, sag, pitch, tail = rng.uniform((-0.05, 0.05, 0.6, 0.9), (0.3, 0.45, 0.95, 1.5))
        length = (hooks - 1) * pitch + tail
        paths = [traced(_lines((1, 0, 1 - lean * length, length)), rng.uniform(0.08, 0.2))]
        for top in pitch * np.arange(hooks):
            hook = np.array([(0, 0), (0.12, sag), (0.5, 0.9 * sag), (1, 0.2 * sag)]) + np.array([-lean * top, top])
            paths.append(traced([hook], rng.uniform(0.12, 0.22), np.array([0, rng.uniform(0.05, 0.25)])))
        rests.append(joined(paths))
    return [[contour * (-1 if mirrored else 1, 1) for contour in rest] for rest in rests]


def crossed_rests(rng: Rng) -> list[Outline]:
    """The quarter rest of American movable type."""
    return [written("0,0 1,1.6 | ~ 1.1,0 .9,.5 .1,1.1 -.1,1.6", rng, nib=nib, shake=0.04) for nib in (0.2, 0.35)]


def slanted_sharps(rng: Rng) -> list[Outline]:
    return [written("0,.5 1.3,1.9 | .3,.1 1.6,1.5 | 1.3,.1 0,1.5 | 1.6,.5 .3,1.9", rng, nib=0, shake=0.02)]


def crossed_circles(rng: Rng) -> list[Outline]:
    """The pedal's release in early French editions. Only its place tells it from a coda."""
    cross = _lines((-0.9, 0, 0.9, 0), (0, -0.9, 0, 0.9))
    return [traced([_circle(radius), *cross], rng.uniform(0.12, 0.25)) for radius in (0.5, 0.6, 0.7)]


def arpeggio_waves(_: Rng) -> list[Outline]:
    fonts = ("Leipzig", "Leipzig", "Bravura", "Bravura", "Leland", "Gootville", "Petaluma")
    return [[contour[:, ::-1] * (1, -1) for contour in smufl_outline(font, "EAA9")] for font in fonts]


def straight_flags(count: int, down: bool, rng: Rng) -> list[Outline]:
    """Short straight flags, some with a tail. Unlike other shapes they fill only part of the unit square."""
    height, versions = _FLAG_BOX_HEIGHTS[count - 1], []
    for thick, fall, pitch, tail in rng.uniform((0.3, 0.35, 0.7, -1), (0.6, 1.2, 0.9, 1), (8, 4)):
        shapes = [_bar(0, i * pitch, 1, i * pitch + thick, -fall) for i in range(count)]
        shapes.append(_bar(-0.1, 0, 0, (count - 1) * pitch + thick))  # the stem goes on to the outermost flag
        if tail > 0.3:
            end = (count - 1) * pitch + thick + fall
            shapes.append(np.array([(0.85, end), (1, end), (0.75, end + tail), (0.65, end + tail)]))
        versions.append([(0, 1) + shape / (1, -height) if down else shape / (1, height) for shape in shapes])
    return versions


# Plain figures from which the extras are put together.
FIGURES: dict[str, Callable[[Rng], list[Outline]]] = {
    "disc": lambda _: [[oval()]],
    "ring": lambda rng: [_hollow(oval(), (hole, hole)) for hole in rng.uniform(0.6, 0.82, 4)],
    "thin ring": lambda rng: [_hollow(oval(), (hole, hole)) for hole in rng.uniform(0.87, 0.93, 3)],
    "block": lambda _: [[_bar(0, 0, 1, 1)]],
    "chant clef": lambda _: [[_bar(0, 0, 1, 0.35), _bar(0, 0.35, 0.15, 0.65), _bar(0, 0.65, 1, 1)]],
    "slash": slashes,
    "square breve": square_breves,
}
