"""Fit a batch's names to the results that earlier batches left in the same folder."""

from collections import defaultdict
from pathlib import Path

from notula.batch.jobs import Job, location
from notula.batch.manifest import Entry, Manifest, checksum
from notula.batch.names import Stems, folder_name, name_key


def beside_earlier_results(jobs: list[Job], manifest: Manifest, *, numbered: bool) -> list[Job]:
    """An input keeps the name that its result has. One whose name belongs to another input gets a longer one."""
    earlier = _EarlierResults(manifest)
    targets = [*earlier.targets, *(job.target for job in jobs)]
    stems = Stems((target.with_suffix("") for target in targets), numbered=numbered)

    def is_clear(target: Path) -> bool:
        return not stems.would_number_onto_another(target.with_suffix(""))

    fitted = []
    for job in jobs:
        target = next(filter(is_clear, earlier.results_of(job)), None)
        if target is None and is_clear(job.target) and earlier.is_free_for(job):
            target = job.target
        if target is None:
            stem = stems.lengthened(job.target.with_suffix(""), folder_name(job.sources[0]))
            target = stem.with_name(stem.name + job.target.suffix)
        fitted.append(job._replace(target=target))
    return fitted


class _EarlierResults:
    def __init__(self, manifest: Manifest) -> None:
        self._manifest = manifest
        self.targets: list[Path] = []
        self._targets_by_source: dict[Path, list[Path]] = defaultdict(list)
        self._owners: dict[str, Entry] = {}  # by the `name_key` of each file
        for entry in manifest.entries.values():
            target = manifest.folder / entry["result"]
            if entry["files"]:  # else it has only ever failed, and has no claim to its name
                self.targets.append(target)
                self._targets_by_source[manifest.source_of(entry)].append(target)
                self._owners |= {name_key(manifest.folder / name): entry for name in (entry["result"], *entry["files"])}

    def results_of(self, job: Job) -> list[Path]:
        """Those of this very input, in the folder and format that are wanted now."""
        targets = self._targets_by_source.get(location(job.sources[0]), [])
        return [own for own in targets if own.parent == job.target.parent and own.suffix == job.target.suffix]

    def is_free_for(self, job: Job) -> bool:
        """Whether the job's name is nobody's, or that of the same input before it was moved."""
        owner = self._owners.get(name_key(job.target))
        if owner is None:
            return True
        if self._manifest.folder / owner["result"] != job.target:
            return False
        try:
            still_there = "source" in owner and self._manifest.source_of(owner).exists()
            return not still_there and job.sources[0].is_file() and checksum(job.sources[0]) == owner["sha256"]
        except OSError:
            return False
