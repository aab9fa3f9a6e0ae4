"""Training samples: a degraded window of a sheet, with the maps and labels that it should give."""

from collections.abc import Iterator

import cv2
import numpy as np

from notula.notation.vocabulary import ATTRIBUTES, SPACE, STRIDE, VECTORS, Vocabulary
from notula.training.synthesis.drawing.degrade import degrade, texture
from notula.training.synthesis.drawing.draw import SUPERSAMPLE, View, curve_points, draw
from notula.training.synthesis.sheet import Sheet

CROP = 256
_CELLS = CROP // STRIDE
_COLUMN = {name: i for i, name in enumerate(ATTRIBUTES)}
_STEP_ZERO = ATTRIBUTES["step"].index(0)
_REACH = 3  # cells
_NEIGHBOURS = np.mgrid[-_REACH : _REACH + 1, -_REACH : _REACH + 1].reshape(2, -1).T

Sample = dict[str, np.ndarray]


class Sampler:
    """Draws windows around symbols, the rare ones more often than their share."""

    def __init__(self, sheets: list[Sheet]) -> None:
        self.sheets, self.vocabulary = sheets, sheets[0].vocabulary
        labels = np.concatenate([sheet.labels for sheet in sheets]).astype(int) + 1
        rarity = np.zeros(len(labels))
        for name, column in _COLUMN.items():
            counts = np.bincount(labels[:, column])[labels[:, column]]
            weight = (counts + len(labels) / 3000) ** -0.6 * (0.5 if name in ("step", "dynamic") else 1)
            rarity = np.maximum(rarity, weight)
        self.chances = np.cumsum(rarity / rarity.sum())
        self.starts = np.cumsum([0] + [len(sheet.points) for sheet in sheets])

    def batches(self, size: int, rng: np.random.Generator) -> Iterator[Sample]:
        while True:
            samples = [self.sample(rng) for _ in range(size)]
            batch = {key: np.concatenate([sample[key] for sample in samples]) for key in samples[0]}
            batch["owner"] = np.repeat(np.arange(size), [len(sample["points"]) for sample in samples])
            yield batch

    def sample(self, rng: np.random.Generator) -> Sample:
        symbol = min(int(np.searchsorted(self.chances, rng.random())), self.starts[-1] - 1)
        number = int(np.searchsorted(self.starts, symbol, "right")) - 1
        sheet = self.sheets[number]
        focus = sheet.points[symbol - self.starts[number]] + rng.uniform(-8, 8, 2)
        if rng.random() < 0.05 and len(sheet.text_boxes):
            focus = sheet.text_boxes[rng.integers(len(sheet.text_boxes)), :2] + rng.uniform(-8, 8, 2)
        blank = rng.random() < 0.02
        matrix = self.distortion(rng)
        view = View(matrix, CROP / 2 - (focus + 1e4 * blank) @ matrix, CROP, CROP)
        image = degrade(texture(CROP * SUPERSAMPLE, rng), rng) if blank else self.picture(number, view, rng)
        maps, sizes = dense_maps(sheet, view)
        symbols = _symbols(sheet, view, self.vocabulary, rng)
        # NaN is left out of the loss.
        maps[[name in sheet.unlabelled_maps for name in self.vocabulary.maps]] = np.nan
        symbols["heat"][0, [group in sheet.unlabelled_groups for group in self.vocabulary.groups]] = np.nan
        return {"image": image[None, None], "maps": maps[None], "staff_size": sizes[None], **symbols}

    def distortion(self, rng: np.random.Generator) -> np.ndarray:
        space = SPACE * np.exp(rng.normal(0.02, 0.08))
        turn = rng.normal(0, 0.05 if rng.random() < 0.2 else 0.008)
        shear = rng.normal(0, 0.04 if rng.random() < 0.2 else 0.008)
        return np.asarray(space * np.array([(rng.uniform(0.86, 1.1), turn), (shear - turn, 1)]))

    def picture(self, number: int, view: View, rng: np.random.Generator) -> np.ndarray:
        return degrade(draw(self.sheets[number], view, rng, wear=rng.uniform(0.5, 1.1)), rng)


def _inside(points: np.ndarray, margin: float = 0.0) -> np.ndarray:
    return np.asarray(((points >= -margin) & (points < CROP + margin)).all(-1))


def _symbols(sheet: Sheet, view: View, vocabulary: Vocabulary, rng: np.random.Generator) -> Sample:
    points = view(sheet.points)
    seen = _inside(points)
    points, labels, vectors = points[seen], sheet.labels[seen].astype(np.int64), sheet.vectors[seen] @ view.matrix
    group_of = {kind: number for number, kinds in enumerate(vocabulary.groups.values()) for kind in kinds}
    groups = np.array([group_of.get(str(kind), 0) for kind in vocabulary.attributes["kind"]])[labels[:, 0]]
    # The middle of a long stroke is vague along its length, in cells.
    along = np.zeros_like(points)
    if "second" in vocabulary.vectors:
        second, fourth = (vectors[:, vocabulary.vectors.index(name)] for name in ("second", "fourth"))
        along = np.nan_to_num(fourth - second) * 0.22 / STRIDE
        along /= np.maximum(np.hypot(*along.T) / 2.2, 1)[:, None]

    # Ask nothing that could only be answered from outside the window.
    middles = points[:, 1] + (labels[:, _COLUMN["step"]] - _STEP_ZERO) * view.space / 2
    labels[abs(middles - CROP / 2) > CROP / 2 + 1.5 * view.space, _COLUMN["step"]] = -1
    beyond = ~_inside(points[:, None] + np.nan_to_num(vectors), 2)
    vectors[beyond] = np.nan
    for side in ("up", "down"):
        for name in ("value", "beam"):
            labels[beyond[:, VECTORS.index(f"tip_{side}")], _COLUMN[f"{name}_{side}"]] = -1
    at_edge = abs(points[:, 1] - CROP / 2) > CROP / 2 - 3.5 * view.space
    labels[np.ix_(at_edge, [_COLUMN["joined"], _COLUMN["brace"]])] = -1

    # The nearest cell gets 1, and its neighbours less by how much farther they are.
    cells = (points // STRIDE).astype(int)[:, None] + _NEIGHBOURS
    offsets = cells + 0.5 - points[:, None] / STRIDE
    spread = np.where(np.isin(groups, (2, 3)), 1.4, 0.8)[:, None]  # barlines and the ends of lines are vaguer
    lengthwise = (offsets * along[:, None]).sum(-1) ** 2 / (spread + (along**2).sum(1, keepdims=True))
    distances = (offsets**2).sum(-1) - lengthwise
    strengths = np.exp((distances.min(1, keepdims=True) - distances) / spread).astype(np.float32)
    heat = np.zeros((len(vocabulary.groups), _CELLS + 2 * _REACH, _CELLS + 2 * _REACH), np.float32)
    np.maximum.at(heat, (groups[:, None], cells[..., 1] + _REACH, cells[..., 0] + _REACH), strengths)
    # A stroke is described from wherever along it the peak may fall.
    slides = along * rng.normal(0, 0.6 * STRIDE, (len(points), 1))
    points, vectors = points + slides, vectors - slides[:, None]
    return {
        "heat": heat[None, :, _REACH:-_REACH, _REACH:-_REACH],
        "points": points.astype(np.float32),
        "groups": groups,
        "labels": labels,
        "vectors": vectors.astype(np.float32),
    }


def dense_maps(sheet: Sheet, view: View) -> tuple[np.ndarray, np.ndarray]:
    """A map for each of the vocabulary's, and the log staff size along the staves."""
    names = sheet.vocabulary.maps
    ys, xs = ((np.arange(side // STRIDE, dtype=np.float32) + 0.5) * STRIDE for side in (view.height, view.width))
    maps = np.zeros((len(names), len(ys), len(xs)), np.uint8)
    staff, sizes = np.zeros((2, len(ys), len(xs)), np.float32)

    def cells(points: np.ndarray) -> np.ndarray:
        return ((view(points) / STRIDE - 0.5) * 16).round().astype(np.int32)

    for *ends, index, size in sheet.traces[view.touches(sheet.traces[:, :4])]:
        line = np.reshape(ends, (2, 2))
        if names[int(index)] == "staff":
            (left, top), (right, bottom) = view(line)
            middle = top + (bottom - top) * (xs - left) / (right - left)
            ridge = np.exp(-(((ys[:, None] - middle) / 5) ** 2)) * ((left < xs) & (right > xs))
            staff = np.maximum(staff, ridge.astype(np.float32))
            sizes[ridge > 0.1] = np.log(size * view.space / SPACE)
        else:
            cv2.polylines(maps[int(index)], [cells(line)], False, 255, 1, cv2.LINE_AA, 4)
    curves = curve_points(sheet.curves[view.touches(sheet.curves[:, :8])])
    cv2.polylines(maps[names.index("curve")], list(cells(curves)), False, 255, 1, cv2.LINE_AA, 4)
    left, base, width, size, _, role = sheet.text_boxes.T
    top, right = base - 0.55 * size, left + width
    boxes = np.column_stack([left, top, right, top, right, base, left, base])
    for i in np.flatnonzero(view.touches(boxes) & (role >= 0)):
        cv2.fillConvexPoly(maps[int(role[i])], cells(boxes[i].reshape(4, 2)), 255, cv2.LINE_8, 4)
    result = maps.astype(np.float32) / 255
    result[names.index("staff")] = staff
    return result, sizes
