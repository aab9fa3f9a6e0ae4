"""From the paths that a user gives to a list of things to read, each with a result name of its own."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from notula.batch.inputs import OVERLAY, Contents, LeftOut, folder_contents
from notula.batch.names import distinct_stems, name_key
from notula.errors import InputError, UsageError
from notula.files import natural_order, real_path
from notula.requests import OUTPUT_SUFFIXES, check_suffix

MUNG = ".mung.xml"


class Job(NamedTuple):
    sources: list[Path]
    target: Path
    named: bool = False  # the user spelled out this very file, and so means to replace it


@dataclass
class Plan:
    jobs: list[Job] = field(default_factory=list)
    left_out: list[LeftOut] = field(default_factory=list)
    failures: list[InputError] = field(default_factory=list)  # folders that cannot be opened, or hold nothing to read


class _Found(NamedTuple):
    file: Path
    subfolder: Path  # of the folder that was given; the result goes in the same one


def location(path: Path) -> Path:
    """The same for every way of spelling a path. A link to a file is an input of its own, so it is not followed."""
    return real_path(path.parent) / path.name


def make_plan(
    inputs: list[Path],
    output: Path | None,
    *,
    merge: bool,
    suffix: str,
    numbered: bool = False,
    into_folder: bool = False,
) -> Plan:
    """`numbered` says that results may come with a file for each piece or page.

    `into_folder` takes `output` for a folder even where there is one result.
    """
    if suffix == ".pdf" and not (output and output.suffix.lower() in OUTPUT_SUFFIXES):
        _check_apart(inputs, output)
    plan, found = Plan(), list[_Found]()
    for given in inputs:
        if given.is_dir():
            contents = folder_contents(given)
            found += [_Found(file, file.parent.relative_to(given)) for file in contents.files]
            plan.left_out += contents.left_out
            plan.failures += _failures(given, contents)
        else:
            found.append(_Found(given, Path()))
    if not found:
        return plan
    if merge or (len(inputs) == 1 and not inputs[0].is_dir()):
        plan.jobs = [_one_job(inputs, [own.file for own in found], output, suffix, into_folder)]
    else:
        plan.jobs = _job_for_each(found, output, suffix, numbered)
    results = {name_key(job.target.with_suffix("")) for job in plan.jobs}
    plan.left_out = [own for own in plan.left_out if not _is_result(own.path, results, suffix)]
    return plan


def _check_apart(inputs: list[Path], output: Path | None) -> None:
    """Printed pages among the scans would take their names, or be read as scans the next time."""
    if output is None or any(own.is_dir() and real_path(output).is_relative_to(real_path(own)) for own in inputs):
        raise UsageError("--format pdf needs -o, with a file or a folder apart from the inputs")


def _failures(folder: Path, contents: Contents) -> list[InputError]:
    if contents.files or contents.failures:
        return contents.failures
    return [InputError(folder, "no PDFs or images in this folder")]


def _one_job(inputs: list[Path], sources: list[Path], output: Path | None, suffix: str, into_folder: bool) -> Job:
    # A shell's wildcard gives page10 before page2, but never a file twice: that is an order which someone meant.
    if len(set(map(location, inputs))) == len(inputs):
        once_each = {location(source): source for source in sources}  # a file may also be in a folder that is given
        sources = sorted(once_each.values(), key=natural_order)
    if output is None or into_folder or output.is_dir():
        is_one_folder = len(inputs) == 1 and inputs[0].is_dir()
        stem = inputs[0].resolve() if is_one_folder else sources[0].with_suffix("")
        return Job(sources, (output or stem.parent) / (stem.name + suffix))
    check_suffix(output)
    if real_path(output) in map(real_path, sources):
        raise UsageError(f"{output}: the result would replace an input")
    return Job(sources, output, named=True)


def _job_for_each(found: list[_Found], output: Path | None, suffix: str, numbered: bool) -> list[Job]:
    if output and (output.is_file() or (output.suffix.lower() in OUTPUT_SUFFIXES and not output.is_dir())):
        raise UsageError(f"{output}: several inputs need a folder for -o; --merge joins them into one file")
    once_each: dict[Path, _Found] = {}
    for own in found:
        once_each.setdefault(location(own.file), own)
    sources = [own.file for own in once_each.values()]
    folders = [output / own.subfolder if output else own.file.parent for own in once_each.values()]
    stems = distinct_stems(sources, folders, numbered=numbered)
    return [Job([source], stem.with_name(stem.name + suffix)) for source, stem in zip(sources, stems, strict=True)]


def _is_result(path: Path, results: set[str], suffix: str) -> bool:
    """Whether this is what an earlier run of the same command wrote among its inputs, which needs no mention."""
    for ending in OVERLAY, MUNG, suffix:
        if path.name.endswith(ending):
            stem = name_key(path).removesuffix(ending)
            return stem in results or stem.rpartition(".")[0] in results
    return False
