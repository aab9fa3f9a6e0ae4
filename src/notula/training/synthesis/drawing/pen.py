"""Signs as a copyist's pen, or an old punch cut in its likeness, would make them."""

from collections.abc import Sequence

import cv2
import numpy as np

from notula.training.synthesis.drawing.outlines import Outline

_PIXELS = 40  # to a staff space, on the canvas whose ink is traced
_MARGIN = 2.0  # staff spaces

# The strokes of each sign, in staff spaces. "|" lifts the pen, and "~" rounds a stroke's corners.
STROKES: dict[str, tuple[str, ...]] = {
    "E262": (  # sharp
        ".3,.1 .3,2.8 | .7,0 .7,2.7 | 0,1.1 1,.8 | 0,2 1,1.7",
        ".4,.1 .2,2.6 | .85,0 .65,2.5 | 0,1.15 1.1,.7 | 0,1.95 1.1,1.5",
    ),
    "E260": (  # flat
        "0,0 0,2.4 | ~ 0,1.5 .5,1.1 1,1.5 .4,2.1 0,2.4",
        ".15,0 0,2.4 | ~ 0,1.6 .8,1.2 .9,1.9 0,2.4",
    ),
    "E261": ("0,0 0,1.9 .65,1.7 | 0,1 .65,.8 .65,2.7", ".1,0 0,1.9 .6,1.6 | .05,1.05 .65,.8 .55,2.7"),  # natural
    "E263": ("0,0 1,1 | 0,1 1,0",),  # double sharp
    "E4E5": (  # quarter rest
        ".2,0 .9,.8 .2,1.4 .8,2.1 | ~ .8,2.1 0,1.9 0,2.6 .5,2.9",
        ".1,0 .9,.6 .1,1.3 .9,1.9 | ~ .9,1.9 0,2 .1,2.7 .7,2.8",
        "~ .2,0 1.2,.6 0,1.3 1,1.9 0,2.3 .5,2.9",
        "0,.2 1.1,.3 .1,1.5 1.3,1.5 | ~ 1.3,1.5 .2,1.7 .3,2.4 1,2.4",
        "1.3,0 .2,.7 1,1.1 | ~ 1,1.1 -.1,1.5 0,2.3 1.4,2.1",
    ),
    "E4E6": ("~ 0,0 .1,.5 .6,.4 1,0 | 1,0 .4,1.8", "0,.2 1,.05 .4,1.8"),  # eighth rest
    "E4E7": ("~ .3,0 .4,.5 .9,.4 1.3,0 | ~ 0,1 .1,1.5 .6,1.4 1,1 | 1.3,0 .5,2.8", ".3,.2 1.3,0 .5,2.8 | 0,1.2 1,1"),
    "E050": (  # G clef
        "~ 1.2,4.9 .7,4.3 1.5,3.5 2.6,4.2 2.1,5.5 .5,5.5 -.2,4 1.1,2.6 2.1,1.3 1.7,-.3 .9,1 1.4,4 1.8,6.6 1,7.1 .6,6.4",
        "~ 1,4.4 1.6,3.6 2.6,4.3 1.8,5.6 .2,5.2 .1,3.7 1.9,2 1.9,.5 1.3,0 | 1.3,0 1.3,7",
        "~ .8,4.3 1.9,3.6 2.5,5 .9,5.7 -.2,4.3 1.3,2.6 2.3,1 1.7,-.3 1.1,1.2 1.2,7",
    ),
    "E062": (  # F clef
        "~ .3,1.1 0,.6 .9,-.2 2.1,.4 1.9,2 .1,3.3 | 2.6,.45 2.65,.55 | 2.6,1.45 2.65,1.55",
        "~ 0,.9 .6,-.1 2,.1 2,1.9 .5,3.2 | 2.5,.5 2.7,.5 | 2.5,1.5 2.7,1.5",
        "~ .7,1.2 .1,1.2 0,.3 1.2,-.1 1.9,1 1.2,2.6 0,3.2 | 2.3,.5 2.4,.6 | 2.3,1.4 2.4,1.5",
    ),
    "E08A": ("~ 1.6,.5 1,-.2 0,.4 0,1.7 1,2.2 1.7,1.5",),  # common time
    "E08B": ("~ 1.6,1 1,.3 0,.9 0,2.2 1,2.7 1.7,2 | .85,0 .8,3",),
    "E566": (".7,0 0,1.3 | ~ 0,.5 .7,.5 1,.6 .8,1.3 | ~ .9,.9 1.3,.4 1.7,.7",),  # trill
    "E4A0": ("0,0 1.4,.45 0,.95",),  # accent
    "E4C0": ("~ 0,1.3 .3,-.1 2.1,-.1 2.4,1.3 | 1.15,1 1.25,1.05",),  # fermata
    "E047": (  # segno
        "~ 1.3,.6 1.1,-.1 .1,.1 .3,1.1 1.7,1.8 1.9,2.8 .9,3 .7,2.3 | 2,0 0,2.9 | .1,1.7 .15,1.8 | 1.9,1.1 1.85,1.2",
    ),
    "E048": ("~ 1.5,.5 .5,.6 .4,2.7 1.5,2.9 2.6,2.7 2.5,.6 1.5,.5 | 1.5,0 1.5,3.4 | 0,1.7 3,1.7",),  # coda
}


def written(strokes: str, rng: np.random.Generator, *, nib: float, shake: float = 0.06) -> Outline:
    """`nib` is how much broader than its edge the pen is, and `shake` how far points stray, both in staff spaces."""
    paths = []
    for stroke in strokes.split("|"):
        points = np.array([pair.split(",") for pair in stroke.replace("~", "").split()], float)
        points += rng.normal(0, shake * min(1, np.ptp(points, axis=0).max()), points.shape)
        paths.append(_rounded(points) if "~" in stroke else points)
    angle = rng.uniform(1.0, 2.0)
    return traced(paths, rng.uniform(0.12, 0.22), nib * np.array([np.cos(angle), np.sin(angle)]))


def traced(paths: Sequence[np.ndarray], width: float, nib: np.ndarray | None = None) -> Outline:
    """The outline of the ink that a pen leaves along these paths. Unlike polygons, strokes may cross."""
    canvas, corner = _canvas(paths)
    for offset in np.zeros((1, 2)) if nib is None else np.linspace(-nib / 2, nib / 2, 7):
        lines = [((path + offset - corner) * _PIXELS).astype(np.int32) for path in paths]
        cv2.polylines(canvas, lines, False, 255, max(2, round(width * _PIXELS)))
    return _outline(canvas, corner)


def joined(outlines: Sequence[Outline]) -> Outline:
    """One outline around all of these, which may overlap."""
    canvas, corner = _canvas([contour for outline in outlines for contour in outline])
    for outline in outlines:
        cv2.fillPoly(canvas, [((contour - corner) * _PIXELS).astype(np.int32) for contour in outline], 255)
    return _outline(canvas, corner)


def _canvas(paths: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Blank paper with room for these, and where its corner lies."""
    corner = np.concatenate(paths).min(0) - _MARGIN
    return np.zeros(((np.concatenate(paths).max(0) - corner + _MARGIN) * _PIXELS).astype(int)[::-1], np.uint8), corner


def _outline(canvas: np.ndarray, corner: np.ndarray) -> Outline:
    contours, _ = cv2.findContours(canvas, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    polygons = [cv2.approxPolyDP(contour, 0.8, True)[:, 0] for contour in contours]
    return [polygon / _PIXELS + corner for polygon in polygons if len(polygon) > 2]


def _rounded(points: np.ndarray) -> np.ndarray:
    """Cut every corner, three times over."""
    for _ in range(3):
        cuts = np.stack([0.75 * points[:-1] + 0.25 * points[1:], 0.25 * points[:-1] + 0.75 * points[1:]], 1)
        points = np.concatenate([points[:1], cuts.reshape(-1, 2), points[-1:]])
    return points
