"""The detector's weights on disk. They carry the names of their labels, so they outlive a change of vocabulary."""

import json
from pathlib import Path
from typing import Any

import safetensors

from notula.errors import InputError
from notula.notation.vocabulary import Vocabulary
from notula.reader.recognise.detector import PRINT
from notula.training.detector.network import DetectorNetwork
from notula.training.export import read_model, restore, write_onnx
from notula.training.loop import load_checkpoint, save_checkpoint
from notula.training.unnamed import unnamed_layouts

CHECKPOINT_FORMAT = 2  # 1 had no card

Recipe = dict[str, Any]  # how much training the weights have had


def export(model: DetectorNetwork, path: Path, recipe: Recipe, about: dict[str, str]) -> None:
    card = {**about, **model.vocabulary.to_card(), "recipe": recipe}
    write_onnx(model, path, card, "image", (64, 64), ["cells", "heat", "descriptions", "maps"])


def start_from(model: DetectorNetwork, path: Path, task: str = PRINT) -> Recipe:
    """Take all that an exported detector has learnt. One of print is a start for any task."""
    card = read_model(path)[1]
    if card["task"] not in (task, PRINT):
        raise InputError(path, f"the model is for {card['task']}, not for {task}")
    earlier = DetectorNetwork(Vocabulary.from_card(card))
    recipe = restore(earlier, path)
    model.inherit(earlier)
    return recipe


def save_progress(model: DetectorNetwork, path: Path, recipe: Recipe, task: str) -> None:
    save_checkpoint(
        model, path, recipe | {"card": {"format": CHECKPOINT_FORMAT, "task": task, **model.vocabulary.to_card()}}
    )


def resume(model: DetectorNetwork, path: Path, task: str) -> Recipe:
    """Take all that is in a checkpoint."""
    card = _card_of_checkpoint(path)
    if card.get("format", 1) > CHECKPOINT_FORMAT:
        raise InputError(path, "the checkpoint needs a newer Notula")
    if card.get("task") != task:
        raise InputError(path, "not a checkpoint of this network")
    earlier = DetectorNetwork(Vocabulary.from_card(card))
    recipe = load_checkpoint(earlier, path)
    model.inherit(earlier)
    recipe.pop("card", None)
    return recipe


def _card_of_checkpoint(path: Path) -> dict[str, Any]:
    """Empty if the file is no detector's."""
    try:
        with safetensors.safe_open(path, "pt") as file:
            recipe, dense_rows = json.loads(file.metadata()["recipe"]), len(file.get_tensor("dense.bias"))
    except (safetensors.SafetensorError, TypeError, KeyError):
        return {}
    if "card" in recipe:
        return dict(recipe["card"])
    for task, layout in unnamed_layouts().items():
        if dense_rows == len(layout["members"]) + len(layout["maps"]) + 1:
            return {"task": task, **layout}
    return {}
