"""The record of a batch: one JSON line for each input, which lets a later run do only what is left.

A line is added before its result takes its name. So after any interruption, every result of ours
has a checksum here, and a file with another checksum is someone's work and must be left alone.
"""

import hashlib
import json
import os
from dataclasses import asdict
from pathlib import Path
from typing import Any

from notula import __version__
from notula.batch.jobs import Job
from notula.batch.tasks import Options, Result
from notula.errors import InputError
from notula.files import PARTIAL, replacing

FORMAT = 1
NAME = "notula-manifest.jsonl"
THUMBNAILS = ".notula-thumbnails"
_MODELS = Path(__file__).parents[1] / "models"

Entry = dict[str, Any]


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Manifest:
    def __init__(self, folder: Path, options: Options) -> None:
        self.folder, self.path = folder, folder / NAME
        shipped = "muscima/handwritten.onnx" if options.handwritten else "printed-int8.onnx"
        self.model = checksum(options.model or _MODELS / shipped)[:16]
        # Options of handwriting are recorded only where they are used.
        chosen = {name: own for name, own in asdict(options).items() if own or name not in ("handwritten", "mung")}
        self.settings = {"notula": __version__, **chosen, "model": self.model}
        self.entries: dict[str, Entry] = {}
        for line in self.path.read_bytes().splitlines() if self.path.exists() else ():
            try:
                entry = json.loads(line)
            except ValueError:  # cut short by a full disk or a killed run
                continue
            if not isinstance(entry, dict) or entry.get("format") != FORMAT:
                raise InputError(self.path, "written by another program or a newer Notula")
            self.entries[entry["result"]] = entry

    def _key(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def stamp(self, job: Job) -> Entry:
        """What identifies an input's content. It is read only if the file system shows a change."""
        source, before = job.sources[0], self.entries.get(self._key(job.target), {})
        status = source.stat()
        stat = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        return {"stat": stat, "sha256": before["sha256"] if before.get("stat") == stat else checksum(source)}

    def finished(self, job: Job, stamp: Entry) -> Entry | None:
        """The entry of a job that need not be done again."""
        entry = self.entries.get(self._key(job.target))
        if not entry or (entry["status"], entry["sha256"], entry["settings"]) != (
            "read",
            stamp["sha256"],
            self.settings,
        ):
            return None
        for name, sums in entry["files"].items():
            path = self.folder / name
            if not path.exists() or (len(sums) > 1 and checksum(path) in sums[1:]):
                return None
        return entry

    def knows(self, job: Job) -> bool:
        return self._key(job.target) in self.entries

    def is_ours(self, job: Job, path: Path) -> bool:
        sums = self.entries.get(self._key(job.target), {}).get("files", {}).get(self._key(path), ())
        return bool(sums) and checksum(path) in sums

    def add(self, job: Job, stamp: Entry, outcome: Result | str) -> None:
        key = self._key(job.target)
        files = self.entries.get(key, {}).get("files", {})
        entry = {"format": FORMAT, "input": str(job.sources[0]), "result": key}
        if isinstance(outcome, str):
            entry |= {"status": "failed", "cause": outcome, "files": files}
        else:
            # The old checksum stays after the new one, in case the run stops before the file is replaced.
            sums = {self._key(path): hashlib.sha256(content).hexdigest() for path, content in outcome.files.items()}
            facts = {name: value for name, value in vars(outcome).items() if name not in ("files", "thumbnail")}
            kept = {name: list(dict.fromkeys([new, *files.get(name, ())[:2]])) for name, new in sums.items()}
            entry |= {"status": "read", **facts, "files": kept}
            self.thumbnail(key).parent.mkdir(parents=True, exist_ok=True)
            with replacing(self.thumbnail(key)) as file:
                file.write(outcome.thumbnail)
        entry |= {"stat": None, "sha256": None, **stamp, "model": self.model, "settings": self.settings}
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            file.write(b"\n" * bool(file.tell()) + json.dumps(entry).encode())  # the line before may be unfinished
            file.flush()
            os.fsync(file.fileno())
        self.entries[key] = entry

    def thumbnail(self, key: str) -> Path:
        return self.folder / THUMBNAILS / f"{hashlib.sha256(os.fsencode(key)).hexdigest()[:24]}.jpg"

    def tidy(self) -> None:
        """Keep only each input's latest line, and clear away what a killed run was writing."""
        for leftover in self.folder.rglob(PARTIAL.format("*")):
            leftover.unlink(missing_ok=True)
        with replacing(self.path) as file:
            file.writelines(json.dumps(self.entries[key]).encode() + b"\n" for key in sorted(self.entries))
