"""Several looks at one picture, pooled. What they agree on is surer than any one of them, so it can teach."""

from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from notula.notation.vocabulary import GROUPS
from notula.reader.recognise.detections import Detection, DetectorOutput
from notula.reader.recognise.detector import Detector


class _Look(NamedTuple):
    zoom: float
    gamma: float  # above 1 the ink gets thinner


_OTHER_LOOKS = (_Look(1.17, 1.4), _Look(0.93, 0.75))
_SAME_PLACE = 0.45  # staff spaces
_BLOCK = 16  # the detector wants sides that are multiples of this
_GROUP_OF = {kind: number for number, kinds in enumerate(GROUPS.values()) for kind in kinds}


def pool_looks(first: DetectorOutput, ink: np.ndarray, detector: Detector) -> DetectorOutput:
    """`first` is the plain look at this ink, and gives the maps."""
    sightings = [[symbol] for symbol in first.symbols]
    for look in _OTHER_LOOKS:
        _add(sightings, _look(ink, detector, look))
    symbols = sorted(map(_pooled, sightings), key=lambda symbol: symbol.x)
    return DetectorOutput(symbols, first.maps, first.staff_size)


def padded(ink: np.ndarray) -> np.ndarray:
    return np.pad(ink, [(0, -side % _BLOCK) for side in ink.shape])


def moved(symbol: Detection, zoom: float, shift: tuple[float, float] = (0, 0)) -> Detection:
    (x, y), *places = (np.array([(symbol.x, symbol.y), *symbol.places]) * zoom + shift).tolist()
    return replace(symbol, x=x, y=y, places=places)


def _look(ink: np.ndarray, detector: Detector, look: _Look) -> list[Detection]:
    resized = cv2.resize(ink, None, fx=look.zoom, fy=look.zoom, interpolation=cv2.INTER_CUBIC).clip(0, 1)
    return [moved(symbol, 1 / look.zoom) for symbol in detector(padded(resized**look.gamma)).symbols]


def _add(sightings: list[list[Detection]], symbols: list[Detection]) -> None:
    """Each symbol joins the nearest of its group that was seen before, or starts anew."""
    places = np.array([(own[0].x, own[0].y) for own in sightings] + [(np.inf, np.inf)])
    groups = np.array([_GROUP_OF.get(own[0].kind, -1) for own in sightings] + [-1])
    for symbol in symbols:
        distances = np.hypot(*(places - (symbol.x, symbol.y)).T)
        distances[groups != _GROUP_OF.get(symbol.kind)] = np.inf
        if distances[nearest := distances.argmin()] < _SAME_PLACE:
            sightings[nearest].append(symbol)
            places[nearest] = np.inf
        else:
            sightings.append([symbol])


def _pooled(sightings: list[Detection]) -> Detection:
    probabilities = np.array([own.probability for own in sightings])

    def mean(values: list) -> np.ndarray:
        return np.asarray(np.average(values, axis=0, weights=probabilities))

    x, y = mean([(own.x, own.y) for own in sightings]).tolist()
    chances, places = mean([own.chances for own in sightings]), mean([own.places for own in sightings]).tolist()
    probability = float(probabilities.sum()) / (1 + len(_OTHER_LOOKS))
    pooled = Detection("", x, y, probability, chances, places, sightings[0].legend)
    return replace(pooled, kind=pooled.best("kind"))
