"""A network as one safetensors file that describes itself."""

from copy import deepcopy
from dataclasses import asdict
from pathlib import Path
from typing import Any, get_args

import safetensors

from notula.errors import InputError
from notula.staves.alphabet import Alphabet
from notula.staves.encodings import Encoding
from notula.staves.network import Shape, StaffNetwork
from notula.training.loop import load_checkpoint, save_checkpoint
from notula.versions import Record, StoredFormat

MODEL = "model.safetensors"


def _say_whether_advance_labels_have_ties(card: Record) -> Record:
    """Version 1 learnt from one encoding, and wrote all that it had learnt in that."""
    return card | {"advance_ties": card["encoding"] in ("advance", "short")}


# Version 2 may also have names for the digits of a multi-bar rest, and the short monophonic encodings.
NETWORK = StoredFormat(
    "staff model", version=2, name="notula-staff-network", migrations={1: _say_whether_advance_labels_have_ties}
)


def save_model(network: StaffNetwork, path: Path, curve: list[dict[str, Any]], *, half: bool = True) -> None:
    card = NETWORK.stamp({"shape": asdict(network.shape), **asdict(network.alphabet), "curve": curve})
    save_checkpoint(deepcopy(network).half() if half else network, path, card)


def load_model(path: Path) -> tuple[StaffNetwork, list[dict[str, Any]]]:
    """From its file or its run's folder; with its learning curve."""
    path = path / MODEL if path.is_dir() else path
    if not path.is_file():
        raise InputError(path, "no such file")
    try:
        with safetensors.safe_open(path, "pt") as file:
            card = NETWORK.parse(path, file.metadata()["recipe"])
        if card["encoding"] not in get_args(Encoding):
            raise NETWORK.damaged(path)
        network = StaffNetwork(Shape(**card["shape"]), Alphabet(card["encoding"], card["names"], card["advance_ties"]))
        curve = list(card["curve"])
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError):
        raise NETWORK.damaged(path) from None
    load_checkpoint(network, path)
    return network.eval(), curve
