"""The files that a worker makes of a score, which wait until the runner has checked their places."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO

from notula.files import partial_beside, writing_partial
from notula.notation.export import export
from notula.notation.options import AUDIO_SUFFIXES, OutputOptions
from notula.notation.score_data import ScoreData
from notula.notation.warning import ScoreWarning


class Outputs:
    def __init__(self) -> None:
        self.files: dict[Path, bytes] = {}
        self.recordings: dict[Path, Path] = {}  # too large to hand back, so each waits in a hidden file
        self.warnings: list[ScoreWarning] = []

    def add(self, score: ScoreData, path: Path, options: OutputOptions) -> None:
        open_file = self._on_disk if path.suffix.lower() in AUDIO_SUFFIXES else self._in_memory
        warnings = export(score, path, options, open_file).warnings
        self.warnings += [warning for warning in warnings if warning not in self.warnings]

    def discard(self) -> None:
        for partial in self.recordings.values():
            partial.unlink(missing_ok=True)

    @contextmanager
    def _in_memory(self, path: Path) -> Iterator[IO[bytes]]:
        yield (buffer := BytesIO())
        self.files[path] = buffer.getvalue()

    @contextmanager
    def _on_disk(self, path: Path) -> Iterator[IO[bytes]]:
        path.parent.mkdir(parents=True, exist_ok=True)
        self.recordings[path] = partial_beside(path)
        with writing_partial(self.recordings[path], path) as file:
            yield file
