"""The record of a batch: one JSON line for each input, which lets a later run do only what is left.

A line is added before its result takes its name. So after any interruption, every result of ours
has a checksum here, and a file with another checksum is someone's work and must be left alone.
"""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any, NamedTuple

from notula import __version__
from notula.batch.jobs import Job, location
from notula.batch.results import Facts, Options, Result
from notula.files import PARTIAL, real_path, replacing
from notula.notation.warning import ScoreWarning
from notula.versions import StoredFormat

MANIFEST = StoredFormat("batch manifest", version=1, version_key="format")
NAME = "notula-manifest.jsonl"
_THUMBNAILS = ".notula-thumbnails"
_LOCK = ".notula-lock"
_MODELS = Path(__file__).parents[1] / "models"
_NEEDED = ("input", "result", "status", "files", "sha256", "settings")
_OLD_CHECKSUMS = 2  # kept after a file's new one, in case the run stops before the file is replaced

Entry = dict[str, Any]  # a line; docs/formats.md lists its fields


class Stamp(NamedTuple):
    """What identifies an input's content."""

    stat: list[int]  # its size and times: while these stay, it need not be read for its checksum
    sha256: str


def checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def facts_of(entry: Entry) -> Facts:
    """Of an input that was read. Early lines have neither `hard_pages` nor `warnings`."""
    known = {field.name: entry[field.name] for field in fields(Facts) if field.name in entry}
    warnings = [ScoreWarning(**warning) for warning in entry.get("warnings", ())]
    return Facts(**{"hard_pages": [], **known, "warnings": warnings})


@contextmanager
def sole_use(folder: Path, on_waiting: Callable[[], None]) -> Iterator[None]:
    """Wait until no other batch is using this result folder. The lock ends with its process, however that ends."""
    from filelock import FileLock, Timeout

    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        on_waiting()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def read_entries(folder: Path) -> dict[str, Entry]:
    """The last line for each result."""
    path, entries = folder / NAME, {}
    for line in path.read_bytes().splitlines() if path.exists() else ():
        try:
            entry = json.loads(line)
        except ValueError:  # cut short by a full disk or a killed run
            continue
        entry = MANIFEST.upgrade(path, entry)
        if not set(_NEEDED) <= set(entry):
            raise MANIFEST.damaged(path)
        entries[entry["result"]] = entry
    return entries


def source_of(entry: Entry, real_folder: Path) -> Path:
    """Where its input was. Early lines have only the path as it was typed."""
    if "source" in entry:
        return Path(os.path.normpath(real_folder / entry["source"]))
    return location(Path(entry["input"]))


class Manifest:
    def __init__(self, folder: Path, options: Options) -> None:
        self.folder, self.path = folder, folder / NAME
        self._real_folder, self._opened_at = real_path(folder), time.time()
        shipped = "muscima/handwritten.onnx" if options.handwritten else "printed-int8.onnx"
        self.model = checksum(options.model or _MODELS / shipped)[:16]
        # Options of handwriting and of arranging are recorded only where they are used.
        chosen = {name: own for name, own in asdict(options).items() if own or name not in ("handwritten", "mung")}
        del chosen["output"]
        chosen |= options.output.chosen()
        self.settings = {"notula": __version__, **chosen, "model": self.model}
        self.entries = read_entries(folder)

    def source_of(self, entry: Entry) -> Path:
        return source_of(entry, self._real_folder)

    def stamp(self, job: Job) -> Stamp:
        source, before = job.sources[0], self._entry(job)
        status = source.stat()
        stat = [status.st_size, status.st_mtime_ns, status.st_ctime_ns]
        return Stamp(stat, before["sha256"] if before.get("stat") == stat else checksum(source))

    def finished(self, job: Job, stamp: Stamp) -> Facts | None:
        """The facts of a job that need not be done again. Its entry is brought up to date, if the input has moved."""
        entry = self._entry(job)
        if entry.get("status") != "read" or entry["sha256"] != stamp.sha256 or entry["settings"] != self.settings:
            return None
        paths = {self.folder / name: checksums for name, checksums in entry["files"].items()}
        for path, (_, *old_checksums) in paths.items():
            if not path.exists() or (old_checksums and checksum(path) in old_checksums):
                return None
        facts = facts_of(entry)
        # Damage is tried again like a failure, since a page may only have timed out. Early lines called it no music.
        may_be_damaged = facts.damaged_pages or (facts.skipped_pages and "warnings" not in entry)
        if may_be_damaged and all(self.is_unedited_result(job, path) for path in paths):
            return None
        entry |= self._about_input(job, stamp)
        return facts

    def is_unedited_result(self, job: Job, path: Path) -> bool:
        entry, name = self._entry(job), self._name(path)
        checksums = entry.get("files", {}).get(name) or entry.get("overlays", {}).get(name)
        return bool(checksums) and checksum(path) in checksums

    def add_result(self, job: Job, stamp: Stamp | None, result: Result) -> None:
        before = self._entry(job)
        files = {path: hashlib.sha256(content).hexdigest() for path, content in result.files.items()}
        files |= {path: checksum(recorded) for path, recorded in result.recordings.items()}
        overlays = {path: checksum(drawn) for path, drawn in result.overlays.items()}
        thumbnail = self.thumbnail(self._name(job.target))
        thumbnail.parent.mkdir(parents=True, exist_ok=True)
        with replacing(thumbnail) as file:
            file.write(result.thumbnail)
        outcome = {
            "status": "read",
            **vars(result.facts),
            "warnings": [warning._asdict() for warning in result.facts.warnings],
            "files": self._with_old_checksums(files, before.get("files", {})),
            "overlays": before.get("overlays", {}) | self._with_old_checksums(overlays, before.get("overlays", {})),
        }
        self._append(job, stamp, outcome)

    def add_failure(self, job: Job, stamp: Stamp | None, cause: str) -> None:
        still_ours = {field: self._entry(job).get(field, {}) for field in ("files", "overlays")}
        self._append(job, stamp, {"status": "failed", "cause": cause, "warnings": [], **still_ours})

    def thumbnail(self, result: str) -> Path:
        return self.folder / _THUMBNAILS / f"{hashlib.sha256(os.fsencode(result)).hexdigest()[:24]}.jpg"

    def tidy(self) -> None:
        """Keep only each input's latest line, and clear away what a killed run was writing."""
        for leftover in self.folder.rglob(PARTIAL.format("*")):
            with suppress(FileNotFoundError):
                if leftover.stat().st_mtime < self._opened_at:  # a later one is another command's, at work now
                    leftover.unlink()
        with replacing(self.path) as file:
            file.writelines(json.dumps(self.entries[name]).encode() + b"\n" for name in sorted(self.entries))

    def _name(self, path: Path) -> str:
        return path.relative_to(self.folder).as_posix()

    def _entry(self, job: Job) -> Entry:
        return self.entries.get(self._name(job.target), {})

    def _with_old_checksums(self, new: dict[Path, str], old: dict[str, list[str]]) -> dict[str, list[str]]:
        by_name = {self._name(path): own for path, own in new.items()}
        return {name: list(dict.fromkeys([own, *old.get(name, [])[:_OLD_CHECKSUMS]])) for name, own in by_name.items()}

    def _about_input(self, job: Job, stamp: Stamp | None) -> Entry:
        source = location(job.sources[0])
        with suppress(ValueError):  # on Windows, no relative path leads to another drive
            source = Path(os.path.relpath(source, self._real_folder))
        content = stamp._asdict() if stamp else {"stat": None, "sha256": None}
        return {"input": str(job.sources[0]), "source": source.as_posix(), **content}

    def _append(self, job: Job, stamp: Stamp | None, outcome: Entry) -> None:
        name = self._name(job.target)
        entry = MANIFEST.stamp({"result": name, **outcome, **self._about_input(job, stamp)})
        entry |= {"model": self.model, "settings": self.settings}
        self.folder.mkdir(parents=True, exist_ok=True)
        with self.path.open("ab") as file:
            if file.tell():
                file.write(b"\n")  # the line before may be unfinished
            file.write(json.dumps(entry).encode())
            file.flush()
            os.fsync(file.fileno())
        self.entries[name] = entry
