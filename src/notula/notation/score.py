"""A read score, as the Python interface hands it out: its data, and all that can be done with it."""

from os import PathLike
from pathlib import Path

from notula.notation import formats
from notula.notation.score_data import Note, ScoreData

__all__ = ["Note", "Score"]


class Score(ScoreData):
    def write(self, path: str | PathLike[str]) -> None:
        """Write `.musicxml`, `.mxl`, `.mid`, `.mei` or `.json`, by the suffix, replacing any such file."""
        formats.write(self, Path(path))

    def _repr_svg_(self) -> str:
        return formats.first_page_svg(self)
