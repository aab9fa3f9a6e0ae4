"""The first release stored sheets and checkpoints as bare indices. These are the names that they stood for."""

import json
from functools import cache
from pathlib import Path
from typing import Any


@cache
def unnamed_layouts() -> dict[str, dict[str, Any]]:
    """For each task, its vocabulary as a model's card has it."""
    return dict(json.loads(Path(__file__).with_name("unnamed_layouts.json").read_text(encoding="utf-8")))
