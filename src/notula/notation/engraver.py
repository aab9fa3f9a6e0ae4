"""The one way to Verovio, which engraves MusicXML, MEI and kern. It is imported only when first used."""

import threading
from importlib.resources import files
from pathlib import Path
from typing import Any

MUSIC_FONT = "Leipzig"
Toolkit = Any  # `verovio.toolkit`, which has no type annotations


class EngravingError(ValueError):
    """Verovio cannot read the music."""


def font_folder() -> Path:
    return Path(str(files("verovio") / "data"))


class Engraver:
    """Verovio with some options. Each thread gets a toolkit of its own and keeps it, since making one is slow."""

    def __init__(self, **options: Any) -> None:
        self._options = options
        self._of_thread = threading.local()

    def load(self, music: str, **options: Any) -> Toolkit:
        """The toolkit, holding this music until this thread's next call. The options are for this call alone."""
        own = self._of_thread
        if not hasattr(own, "toolkit"):
            own.toolkit = _new_toolkit(self._options)
            own.usual, own.changed = own.toolkit.getOptions(), ()
        toolkit = own.toolkit
        # Verovio keeps an option until it is set again, and its own reset forgets which fonts are handwritten.
        toolkit.setOptions({name: own.usual[name] for name in own.changed if name in own.usual} | options)
        own.changed = tuple(options)
        if not toolkit.loadData(music):
            raise EngravingError("Verovio cannot read the score")
        return toolkit


def _new_toolkit(options: dict[str, Any]) -> Toolkit:
    import verovio

    verovio.enableLog(verovio.LOG_OFF)
    toolkit = verovio.toolkit(False)
    toolkit.setResourcePath(str(font_folder()))  # its default is set only for the thread that imported it
    toolkit.setOptions(options)
    return toolkit
