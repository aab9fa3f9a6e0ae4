"""Notations that are not read, and that the detector knows only so that they can be named."""

from notula.reader.recognise.detections import CELL, DetectorOutput

_NAMES = {"chant": "square-note chant", "numbered": "numbered notation"}  # by their maps
_BAND = 5  # cells; the height that a line has on these maps
_CLEAR = 0.7  # a logit
_LEAST_LENGTHS = {"chant": 25.0, "numbered": 60.0}  # staff spaces in all; small lyrics can look a little like digits


def other_notations(output: DetectorOutput) -> dict[str, float]:
    """Each that the page shows, with the length of all its lines."""
    lengths = {own: float((output.maps[own] > _CLEAR).sum()) * CELL / _BAND for own in _NAMES}
    return {_NAMES[own]: length for own, length in lengths.items() if length > _LEAST_LENGTHS[own]}
