"""Notula reads sheet music: `notula.read("song.pdf").write("song.musicxml")`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from notula.errors import InputError, NotulaError, UsageError

if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from os import PathLike

    from numpy import ndarray

    from notula.notation.score import Score

    Source = str | PathLike[str] | ndarray

__all__ = ["InputError", "NotulaError", "UsageError", "__version__", "read"]
__version__ = "0.1.0"


def read(
    source: Source | Sequence[Source],
    *,
    pages: str | None = None,
    model: str | PathLike[str] | None = None,
    progress: Callable[[int, int], None] | None = None,
    handwritten: bool = False,
) -> Score:
    """Read a PDF, an image file or an array of pixels, or a list of them, as one score.

    A `.notula` file gives its score with the corrections that were saved in it.

    `pages` is a selection such as "2-5" or "1,3,7-". `model` is a detector made by `notula train`.
    `progress` is called after each page with the pages done and the pages in all.
    `handwritten` reads with the models for handwriting, whose licence is non-commercial.
    Raises `InputError` if a file cannot be read or holds no music.
    """
    from os import PathLike
    from pathlib import Path

    import numpy as np

    from notula.reader import pipeline
    from notula.recognisers import choose_recogniser
    from notula.requests import is_saved_reading

    items: Sequence[Any] = source if isinstance(source, list | tuple) else [source]
    if not items or not all(isinstance(item, str | PathLike | np.ndarray) for item in items):
        raise UsageError("give a path, a NumPy array of pixels, or a list of them")
    sources = [item if isinstance(item, np.ndarray) else Path(item) for item in items]
    if is_saved_reading(sources):
        from notula.corrections.archive import read_score

        if pages is not None:
            raise UsageError("a saved reading is taken whole, so pages cannot be chosen")
        return read_score(Path(items[0]))
    recogniser = choose_recogniser(Path(model) if model else None, handwritten=handwritten)
    return pipeline.read(sources, None if pages is None else str(pages), recogniser, progress)
