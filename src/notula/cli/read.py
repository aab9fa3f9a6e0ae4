"""`notula read`"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from notula.cli import read_options
from notula.cli.common import progress_bar, require, say
from notula.cli.read_options import Format
from notula.errors import UsageError
from notula.requests import OUTPUT_SUFFIXES, SAVED_READING, parse_pages

if TYPE_CHECKING:
    from notula.batch.jobs import Job, Plan
    from notula.batch.manifest import Manifest
    from notula.batch.results import Options
    from notula.cli.read_report import Report


def read(
    inputs: Annotated[
        list[Path], typer.Argument(metavar="INPUT...", readable=False, help="PDFs, images, folders or .notula files.")
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", help="A file whose suffix names its format; for several inputs or --practice, a folder."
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
    kind: Annotated[
        Format | None, typer.Option("--format", help="The format, where -o names no file.  [default: musicxml]")
    ] = None,
    model: Annotated[Path | None, typer.Option(help="A detector made by notula train.")] = None,
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, help="Pages read at once.  [default: one a core]")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    timeout: Annotated[float, typer.Option(min=0.01, help="Seconds a page after which it is given up.")] = 60,
    transpose: read_options.Transpose = None,
    to_key: read_options.ToKey = None,
    to_instrument: read_options.ToInstrument = None,
    voices: read_options.Voices = False,
    parts: read_options.Parts = None,
    paper: read_options.Paper = "a4",
    practice: read_options.Practice = False,
    tempo: read_options.Tempo = None,
    chords: read_options.Chords = True,
) -> None:
    """Read sheet music from scans, photos or PDFs, and write MusicXML, MIDI, a new PDF or audio."""
    from notula.batch.jobs import MUNG, make_plan
    from notula.batch.results import Options
    from notula.cli.read_report import Report
    from notula.notation.options import OutputOptions

    if pages is not None:
        parse_pages(pages)
    if mung and not handwritten:
        raise UsageError("--mung needs --handwritten; the graph of a printed page is in --format json")
    if output and output.name.lower().endswith(MUNG):
        raise UsageError(f"{output}: -o names the score; --handwritten --mung writes the MuNG beside it")
    if (pages or overlay or mung or (merge and len(inputs) > 1)) and any(
        given.suffix.lower() == SAVED_READING for given in inputs
    ):
        raise UsageError(
            "a saved reading is taken whole and without its scans: no --pages, --merge, --overlay or --mung"
        )
    wanted = OutputOptions(
        transpose=transpose,
        to_key=to_key,
        to_instrument=to_instrument,
        voices=voices,
        parts=tuple(parts or ()),
        paper=paper,  # type: ignore[arg-type]
        tempo=tempo,
        chords=chords,
        practice=practice,
    )
    if cluster:
        require("cluster", "distributed")
        # Its workers have other working folders.
        inputs, output, model = [p.absolute() for p in inputs], output and output.absolute(), model and model.absolute()
    options = Options(pages, model, split, overlay, handwritten, mung, wanted)
    suffix = f".{kind or (Format.MP3 if practice else Format.MUSICXML)}"
    into_folder = practice and output is not None and output.suffix.lower() not in OUTPUT_SUFFIXES
    plan = make_plan(
        inputs, output, merge=merge, suffix=suffix, numbered=options.numbers_files, into_folder=into_folder
    )
    for job in plan.jobs[:1]:  # all have the same format
        wanted.check_format(job.target.suffix)
    is_batch = not merge and (len(inputs) > 1 or inputs[0].is_dir())
    report = Report()
    report.tell_plan(plan)
    if plan.jobs:
        running = _Running(jobs, cluster, timeout, force)
        if is_batch and output:
            _run_with_manifest(plan, output, options, running, report)
        else:
            _run(plan.jobs, None, options, running, report)
    if is_batch:
        report.tell_totals()
    raise typer.Exit(1 if report.has_errors else 0)


class _Running(NamedTuple):
    """The options that change how a result is made, and not what is in it."""

    workers: int | None
    cluster: str | None
    seconds_a_page: float
    force: bool


def _run_with_manifest(plan: Plan, folder: Path, options: Options, running: _Running, report: Report) -> None:
    from notula.batch.earlier import beside_earlier_results
    from notula.batch.manifest import Manifest, sole_use
    from notula.batch.summary import write_summary

    with sole_use(folder, on_waiting=lambda: say(f"{folder}: waiting for another batch that is writing here")):
        manifest = Manifest(folder, options)
        jobs = beside_earlier_results(plan.jobs, manifest, numbered=options.numbers_files)
        _run(jobs, manifest, options, running, report)
        if manifest.entries:
            manifest.tidy()
            write_summary(manifest, plan)


def _run(jobs: list[Job], manifest: Manifest | None, options: Options, running: _Running, report: Report) -> None:
    from notula.batch.cluster import choose_pool
    from notula.batch.reading import InputReader
    from notula.batch.runner import Runner

    pool = choose_pool(running.cluster, running.workers)
    threads = pool.size if len(jobs) == 1 and not running.cluster else 1
    with pool, progress_bar("Reading") as progress:
        reader = InputReader(pool, options, running.seconds_a_page, progress, len(jobs), threads)
        for outcome in Runner(jobs, reader, manifest, force=running.force).run():
            report.tell(outcome)
