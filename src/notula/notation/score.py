"""A read score, as the Python interface hands it out: its data, and all that can be done with it."""

import warnings
from os import PathLike
from pathlib import Path
from typing import Any, Self

from notula.notation.arranging.arrange import arrange
from notula.notation.export import export
from notula.notation.formats import first_page_svg
from notula.notation.options import OutputOptions
from notula.notation.score_data import Note, ScoreData

__all__ = ["Note", "Score"]


class Score(ScoreData):
    def arranged(self, **options: Any) -> Self:
        """The score after `transpose`, `to_key`, `to_instrument`, `voices` or `parts`. This one is left as it is."""
        return arrange(self, OutputOptions(**options))

    def write(self, path: str | PathLike[str], **options: Any) -> list[Path]:
        """Write `.musicxml`, `.mxl`, `.mid`, `.mei`, `.json`, `.pdf`, `.wav` or `.mp3`, replacing any such file.

        The options are the fields of `OutputOptions`. Returns the files written, which with `practice` are several.
        What could not be kept, such as a letter that no font has, is told by a `UserWarning`.
        """
        exported = export(self, Path(path), OutputOptions(**options))
        for warning in exported.warnings:
            warnings.warn(warning.message, stacklevel=2)
        return exported.paths

    def _repr_svg_(self) -> str:
        return first_page_svg(self)
