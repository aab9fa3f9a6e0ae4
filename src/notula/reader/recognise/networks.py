"""Open the ONNX models."""

import json
import os
from pathlib import Path
from typing import Any

import onnxruntime

from notula.errors import InputError
from notula.versions import StoredFormat

MODELS = Path(__file__).parents[2] / "models"
MODEL_CARD = StoredFormat("model", version=1, version_key="format")


def open_session(path: Path, threads: int = 0, *, keep_memory: bool = False) -> Any:
    """To `keep_memory` from run to run saves time, and suits a network whose inputs have a bound on their size."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = threads or int(os.environ.get("NOTULA_THREADS", "0"))
    options.enable_mem_pattern = False  # inputs differ in size, so a plan would never be reused
    options.enable_cpu_mem_arena = keep_memory
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(path, options, ["CPUExecutionProvider"])


def open_model(path: Path, task: str, threads: int = 0, *, keep_memory: bool = False) -> tuple[Any, dict[str, Any]]:
    """A session and the card of a model that was made for this task."""
    if not path.is_file():
        raise InputError(path, "no such file")
    try:
        session = open_session(path, threads, keep_memory=keep_memory)
        card = json.loads(session.get_modelmeta().custom_metadata_map["notula"])
    except Exception:  # onnxruntime's errors share no base class
        raise InputError(path, "not a Notula model") from None
    MODEL_CARD.check(path, card)
    if card["task"] != task:
        raise InputError(path, f"the model is for {card['task']}, not for {task}")
    return session, card
