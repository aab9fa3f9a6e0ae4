"""Choose how pages are recognised. The reader itself knows only print, and is handed anything else."""

from functools import partial
from pathlib import Path

from notula.reader.recognise.recogniser import Recogniser, recognise_print


def choose_recogniser(model: Path | None = None, *, handwritten: bool = False, upright: bool = False) -> Recogniser:
    """If pages are known to be `upright`, none is turned."""
    if not handwritten:
        return partial(recognise_print, model=model, upright=upright)
    # Its models have a licence of their own, so nothing else touches them.
    from notula.graphs.pages.reading import recognise_handwriting

    return partial(recognise_handwriting, model=model, upright=upright)
