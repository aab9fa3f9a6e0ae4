"""Sort what a user gives to train on."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from notula.batch.inputs import folder_contents
from notula.errors import InputError
from notula.requests import SAVED_READING
from notula.training.sources.scores import SUFFIXES as SCORES


class Inputs(NamedTuple):
    scores: list[Path]
    scans: list[Path]  # and saved readings


def sort_inputs(sources: Sequence[Path], run: Path) -> Inputs:
    """What lies in the run's own folder is passed over."""
    inputs = Inputs([], [])
    for source in sources:
        if not source.exists():
            raise InputError(source, "no such file or folder")
        if not source.is_dir():
            (inputs.scores if source.suffix.lower() in SCORES else inputs.scans).append(source)
            continue
        contents = folder_contents(source)
        others = sorted(own.path for own in contents.left_out if not own.path.name.startswith("."))
        inputs.scores.extend(p for p in others if p.suffix.lower() in SCORES and not _is_made_by(run, p))
        inputs.scans.extend([*contents.files, *(path for path in others if path.suffix.lower() == SAVED_READING)])
    return inputs


def _is_made_by(run: Path, path: Path) -> bool:
    return path.parent.resolve() == (run / "scans").resolve()
