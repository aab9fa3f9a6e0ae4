"""A network as one safetensors file that describes itself."""

import json
from copy import deepcopy
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

import safetensors

from notula.errors import InputError
from notula.staves.alphabet import Alphabet
from notula.staves.encodings import Encoding
from notula.staves.network import Network, Shape
from notula.training.loop import load_checkpoint, save_checkpoint

FORMAT = 1
_TASK = "notula-staff-network"
MODEL = "model.safetensors"


def save_model(network: Network, path: Path, curve: list[dict[str, Any]], *, half: bool = True) -> None:
    card = {"format": _TASK, "version": FORMAT, "shape": asdict(network.shape), **asdict(network.alphabet)}
    save_checkpoint(deepcopy(network).half() if half else network, path, card | {"curve": curve})


def load_model(path: Path) -> tuple[Network, list[dict[str, Any]]]:
    """From its file or its run's folder; with its learning curve."""
    path = path / MODEL if path.is_dir() else path
    if not path.is_file():
        raise InputError(path, "no such file")
    try:
        with safetensors.safe_open(path, "pt") as file:
            card = json.loads(file.metadata()["recipe"])
        if card["format"] != _TASK or card["encoding"] not in get_args(Encoding):
            raise ValueError
        if card["version"] > FORMAT:
            raise InputError(path, "the model needs a newer Notula")
        network = Network(Shape(**card["shape"]), Alphabet(card["encoding"], card["names"]))
        curve = list(card["curve"])
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
        raise InputError(path, "not a model made by notula staff train") from None
    load_checkpoint(network, path)
    return network.eval(), curve
