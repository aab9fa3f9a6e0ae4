"""A screener as JSON, and back. Every array's shape is checked, so that a damaged file cannot give scores."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from notula.files import replacing
from notula.hmm.calibration import Calibration
from notula.hmm.model import HMM
from notula.versions import Record, StoredFormat
from notula.voice.conditions import Condition, ConditionExperts
from notula.voice.features import NAMES
from notula.voice.measurement import FEWEST_FRAMES, SCREENING_RATES
from notula.voice.panel import Experts, Panel
from notula.voice.quality import profile_size
from notula.voice.refusals import strangeness_limit
from notula.voice.regression import QUANTILES, Regression

MAX_BYTES = 256 * 2**20


def _from_version_1(record: Record) -> Record:
    """It was trained on no copies. Its regression, if it has one, knows the range of the training profiles."""
    for panel in record["panels"].values():
        quantiles = panel["regression"] and panel["regression"]["quantiles"]
        panel |= {"conditions": None, "ranges": quantiles and [[row[0], row[-1]] for row in quantiles]}
    # Without copies the ranges are narrow, and what this model scored before should not be refused lightly.
    recordings = max(int(record["recipe"]["recordings"]), 1)
    return record | {"allowed_strangeness": 2 * strangeness_limit(recordings, recordings)}


FORMAT = StoredFormat("voice model", version=2, name="notula voice screener", migrations={1: _from_version_1})


def write_model(path: Path, fields: Record) -> None:
    """`fields` are those of a `Screener`."""
    panels = {
        rate: {
            "hmms": [hmm.as_lists() for hmm in panel.experts.hmms],
            "hmm_calibration": panel.experts.hmm_calibration._asdict(),
            "regression": panel.experts.regression and panel.experts.regression._asdict(),
            "words": panel.experts.words,
            "fusion": panel.fusion._asdict(),
            "conditions": panel.conditions and panel.conditions._asdict(),
            "ranges": panel.ranges,
        }
        for rate, panel in fields["panels"].items()
    }
    with replacing(path) as file:
        content = FORMAT.stamp(fields | {"panels": panels})
        file.write(json.dumps(content, default=np.ndarray.tolist, allow_nan=False).encode())


def read_model(path: Path) -> Record:
    """The fields of a `Screener`."""
    try:
        _expect(path.stat().st_size <= MAX_BYTES)
        content = FORMAT.parse(path, path.read_bytes())
        classes = list(map(str, content["classes"]))
        panels = {int(rate): _panel(part, int(rate), len(classes)) for rate, part in content["panels"].items()}
        _expect(min(SCREENING_RATES) in panels and len(set(classes)) == len(classes))
        return {
            "classes": classes,
            "panels": panels,
            "fewest_frames": max(int(content["fewest_frames"]), FEWEST_FRAMES),
            "recipe": dict(content["recipe"]),
            "allowed_strangeness": float(_arrays(content, allowed_strangeness=())[0]),
        }
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
        raise FORMAT.damaged(path) from None


def _panel(part: Record, rate: int, classes: int) -> Panel:
    hmms = [HMM(**lists) for lists in part["hmms"]]
    _expect([hmm.means.shape[2] for hmm in hmms] == [len(NAMES)] * classes)
    regression = _regression(part["regression"], rate, classes) if part["regression"] else None
    calibration = Calibration(*_arrays(part["hmm_calibration"], slopes=(1,), offsets=(classes,)))
    return Panel(
        Experts(hmms, calibration, regression, bool(part["words"])),
        Calibration(*_arrays(part["fusion"], slopes=(2 if regression else 1,), offsets=(classes,))),
        _conditions(part["conditions"], rate, classes) if part["conditions"] else None,
        _arrays(part, ranges=(_size(part["ranges"], rate), 2))[0] if part["ranges"] else None,
    )


def _regression(lists: Record, rate: int, classes: int) -> Regression:
    size = _size(lists["quantiles"], rate)
    return Regression(
        *_arrays(lists, quantiles=(size, len(QUANTILES)), weights=(2 * size, classes), offsets=(classes,))
    )


def _conditions(lists: Record, rate: int, classes: int) -> ConditionExperts:
    names, size = list(map(Condition, lists["names"])), _size(lists["quantiles"], rate)
    arrays = _arrays(
        lists,
        quantiles=(size, len(QUANTILES)),
        gate_weights=(2 * size, len(names)),
        gate_offsets=(len(names),),
        weights=(len(names) - 1, 2 * size, classes),
        offsets=(len(names) - 1, classes),
    )
    return ConditionExperts(names, *arrays)


def _size(rows: list[Any], rate: int) -> int:
    """How many of a profile's values the model knows. An older one knows only the first."""
    _expect(len(rows) <= profile_size(rate))
    return len(rows)


def _arrays(lists: Record, **shapes: tuple[int, ...]) -> list[np.ndarray]:
    arrays = [np.array(lists[name], float) for name in shapes]
    _expect([array.shape for array in arrays] == [*shapes.values()] and all(np.isfinite(a).all() for a in arrays))
    return arrays


def _expect(condition: bool) -> None:
    if not condition:
        raise ValueError
