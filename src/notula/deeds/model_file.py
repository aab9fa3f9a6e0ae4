"""A model on disk: arrays and a JSON description in one safetensors file, which cannot hold code."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from notula.deeds.classifier import Classifier
from notula.deeds.clues import SIDES
from notula.deeds.features import Features, Terms, views_for
from notula.deeds.model import Model
from notula.deeds.segmenter import CLUES, STATES, Segmenter
from notula.deeds.settings import Method, Perceptron, Settings
from notula.files import replacing
from notula.versions import Record, StoredFormat

_KIND = "notula-deeds"


def _add_spelling(description: Record) -> Record:
    return description | {"settings": description["settings"] | {"spelling": 1}}


FORMAT = StoredFormat("deeds model", version=2, migrations={1: _add_spelling})


def save_model(model: Model, path: Path) -> None:
    classifier = model.classifier
    parts = asdict(model.segmenter)
    arrays = {f"segmenter.{name}": array for name, array in [*enumerate(parts.pop("sides")), *parts.items()]}
    for name, terms in classifier.features.views.items():
        arrays |= {f"{name}.keys": terms.keys, f"{name}.idf": terms.idf}
    for depth, (weights, biases) in enumerate(classifier.layers):
        arrays |= {f"{depth}.weights": weights, f"{depth}.biases": biases}
    description = {
        "settings": asdict(model.settings),
        "classes": classifier.classes,
        "layers": len(classifier.layers),
        "least_norms": [terms.least_norm for terms in classifier.features.views.values()],
        "sharpness": classifier.sharpness,
        "least_score": classifier.least_score,
    }
    with replacing(path) as file:
        file.write(
            save(
                {name: np.ascontiguousarray(a) for name, a in arrays.items()},
                {_KIND: json.dumps(FORMAT.stamp(description))},
            )
        )


def load_model(path: Path) -> Model:
    path.open("rb").close()  # for the system's own message about a file that is missing or locked
    try:
        with safe_open(path, "numpy") as file:
            description = FORMAT.parse(path, file.metadata()[_KIND])
            model = _assemble(description, {name: file.get_tensor(name) for name in file.offset_keys()})
    except (SafetensorError, KeyError, IndexError, TypeError, ValueError, RecursionError):
        raise FORMAT.damaged(path) from None
    return model


def _assemble(description: dict[str, Any], arrays: dict[str, np.ndarray]) -> Model:
    def array(name: str, *shape: int) -> np.ndarray:
        found = arrays[name]
        if found.shape != shape or not np.isfinite(found).all():
            raise ValueError(name)
        return found

    def keys(name: str) -> np.ndarray:
        return array(f"{name}.keys", len(arrays[f"{name}.keys"])).astype(np.uint64, casting="no")

    stored = description["settings"]
    settings = Settings(**stored | {"perceptron": Perceptron(*stored["perceptron"])})
    classes = [str(name) for name in description["classes"]]
    views = {
        name: Terms(keys(name), array(f"{name}.idf", len(keys(name))), float(least_norm))
        for name, least_norm in zip(views_for(settings), description["least_norms"], strict=True)
    }
    layers, inputs = [], sum(len(terms.keys) for terms in views.values())
    for depth in range(max(description["layers"], 1)):
        outputs = settings.perceptron.units if depth + 1 < description["layers"] else len(classes)
        layers.append((array(f"{depth}.weights", inputs, outputs), array(f"{depth}.biases", outputs)))
        inputs = outputs
    features = Features(views, settings.method != Method.LINEAR)
    classifier = Classifier(
        classes, features, layers, float(description["sharpness"]), float(description["least_score"])
    )
    segmenter = Segmenter(
        keys("segmenter"),
        [array(f"segmenter.{i}", len(keys("segmenter")) * len(windows) + 1) for i, windows in enumerate(SIDES)],
        array("segmenter.flow", len(keys("segmenter")), len(keys("segmenter"))),
        array("segmenter.joiner", CLUES + 1),
        array("segmenter.transitions", STATES, STATES),
    )
    return Model(classifier, segmenter, settings)
