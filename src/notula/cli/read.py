"""`notula read`"""

from __future__ import annotations

from collections import Counter
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from notula.cli.common import counted, progress_bar, require, say
from notula.errors import UsageError
from notula.requests import parse_pages

if TYPE_CHECKING:
    from notula.batch.runner import Outcome
    from notula.batch.tasks import Result

_MOST_LISTED = 20
_ADVICE = "if it is handwriting, try --handwritten"


class Format(StrEnum):
    MUSICXML = "musicxml"
    MXL = "mxl"
    MID = "mid"
    MEI = "mei"
    JSON = "json"


def read(
    inputs: Annotated[list[Path], typer.Argument(metavar="INPUT...", readable=False, help="PDFs, images or folders.")],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="A .musicxml, .mxl, .mid, .mei or .json file; for several inputs, a folder."
        ),
    ] = None,
    pages: Annotated[str | None, typer.Option(metavar="2-5", help="Read only these pages.")] = None,
    merge: Annotated[bool, typer.Option("--merge", help="Join all inputs, in natural order, into one score.")] = False,
    handwritten: Annotated[
        bool, typer.Option("--handwritten", help="Read handwriting, with models whose licence is non-commercial.")
    ] = False,
    mung: Annotated[bool, typer.Option("--mung", help="Also write each handwritten page's graph, as MuNG.")] = False,
    overlay: Annotated[bool, typer.Option("--overlay", help="Also draw the reading on each page, as PNG.")] = False,
    split: Annotated[bool, typer.Option("--split", help="Write each piece or movement to a file of its own.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace existing results.")] = False,
    kind: Annotated[Format, typer.Option("--format", help="The format, where -o names no file.")] = Format.MUSICXML,
    model: Annotated[Path | None, typer.Option(help="A detector made by notula train.")] = None,
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, help="Pages read at once.  [default: one a core]")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    timeout: Annotated[float, typer.Option(min=0.01, help="Seconds a page after which an input is given up.")] = 60,
) -> None:
    """Read sheet music from scans, photos or PDFs, and write MusicXML."""
    from notula.batch import executors
    from notula.batch.jobs import plan
    from notula.batch.manifest import Manifest
    from notula.batch.runner import Runner
    from notula.batch.summary import write_summary
    from notula.batch.tasks import MUNG, Options

    if pages is not None:
        parse_pages(pages)
    if mung and not handwritten:
        raise UsageError("--mung needs --handwritten; the graph of a printed page is in --format json")
    if output and output.name.lower().endswith(MUNG):
        raise UsageError(f"{output}: -o names the score; --handwritten --mung writes the MuNG beside it")
    if cluster:
        require("cluster", "distributed")
        # Its workers have other working folders.
        inputs, output, model = [p.absolute() for p in inputs], output and output.absolute(), model and model.absolute()
    planned, empty_folders = plan(inputs, output, merge=merge, suffix=f".{kind}")
    for failure in empty_folders:
        say(f"notula: {failure}")
    options = Options(pages, model, split, overlay, handwritten, mung)
    spare = (jobs or executors.cores()) if len(planned) == 1 and not cluster else 1
    batch = not merge and (len(inputs) > 1 or inputs[0].is_dir())
    manifest = Manifest(output, options) if batch and output and planned else None
    tally = Counter(failed=len(empty_folders))
    pool = executors.cluster(cluster, jobs) if cluster else executors.local(jobs or executors.cores())
    with pool as (executor, width), progress_bar("Reading") as progress:
        for outcome in Runner(executor, width, options, manifest, force, timeout, progress, spare).run(planned):
            _report(outcome, tally)
    if batch:
        say(_closing_line(tally))
    if manifest and manifest.entries:
        manifest.tidy()
        write_summary(manifest)
    raise typer.Exit(1 if tally["failed"] else 0)


def _report(outcome: Outcome, tally: Counter[str]) -> None:
    if outcome.failure:
        say(f"notula: {outcome.failure}")
        tally["failed"] += 1
    elif result := outcome.result:
        say(f"{', '.join(map(str, result.files))}: {_summary(result)}")
        tally.update(read=1, pages=result.pages, bars=result.bars, doubtful=len(result.doubtful_bars))
        tally["hard"] += len(result.hard_pages)
    else:
        tally["earlier"] += 1


def _closing_line(tally: Counter[str]) -> str:
    line = f"Read {counted(tally['read'], 'file')}: {counted(tally['pages'], 'page')}, {counted(tally['bars'], 'bar')}"
    line += f", {tally['doubtful'] or 'none'} to check"
    line += "".join(
        f"; {tally[key]} {words}" for key, words in (("earlier", "done before"), ("failed", "failed")) if tally[key]
    )
    return line + f"; {counted(tally['hard'], 'page')} mostly doubtful: {_ADVICE}" * bool(tally["hard"])


def _summary(result: Result) -> str:
    line = f"{counted(result.pages, 'page')}, {counted(result.bars, 'bar')}"
    line += f", {len(result.doubtful_bars) or 'none'} to check"
    if result.doubtful_bars:
        line += f" ({_listed(result.doubtful_bars)})"
    for numbers, words in (
        (result.skipped_pages, "passed over {}, with no music"),
        (result.tablature_pages, "passed over the tablature on {}"),
        (result.hard_pages, "{} mostly doubtful: " + _ADVICE),
    ):
        if numbers:
            line += "; " + words.format(f"page{'s' * (len(numbers) > 1)} {_listed(numbers)}")
    return line


def _listed(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers[:_MOST_LISTED])) + ", ..." * (len(numbers) > _MOST_LISTED)
