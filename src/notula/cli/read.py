"""`notula read`"""

from __future__ import annotations

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import notula
from notula.cli.common import counted, describe, progress_bar, say
from notula.errors import InputError

if TYPE_CHECKING:
    from notula.jobs import Job
    from notula.notation.score import Score

_MOST_LISTED = 20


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
    overlay: Annotated[bool, typer.Option("--overlay", help="Also draw the reading on each page, as PNG.")] = False,
    split: Annotated[bool, typer.Option("--split", help="Write each piece or movement to a file of its own.")] = False,
    force: Annotated[bool, typer.Option("--force", help="Replace existing results.")] = False,
    kind: Annotated[Format, typer.Option("--format", help="The format, where -o names no file.")] = Format.MUSICXML,
    model: Annotated[Path | None, typer.Option(help="A detector made by notula train.")] = None,
) -> None:
    """Read sheet music from scans, photos or PDFs, and write MusicXML."""
    from notula.jobs import plan
    from notula.reader.pages import parse_pages

    if pages is not None:
        parse_pages(pages)
    jobs, failures = plan(inputs, output, merge=merge, suffix=f".{kind}")
    for failure in failures:
        say(f"notula: {failure}")
    failed, totals = len(failures), [0, 0, 0]
    for job in jobs:
        try:
            score = _run(job, pages, model, overlay=overlay, split=split, force=force)
        except (InputError, OSError) as error:
            say(f"notula: {describe(error)}")
            failed += 1
        except Exception as error:
            if len(jobs) == 1:
                raise
            say(f"notula: {job.sources[0]}: a fault in Notula ({error!r}); read this file alone to see where")
            failed += 1
        else:
            say(f"{job.target}: {_summary(score)}")
            totals = [a + b for a, b in zip(totals, _counts(score), strict=True)]
    if len(jobs) > 1:
        done = f"Read {len(jobs) + len(failures) - failed} of {len(jobs) + len(failures)} inputs"
        say(f"{done}: {counted(totals[0], 'page')}, {counted(totals[1], 'bar')}, {totals[2]} to check")
    raise typer.Exit(1 if failed else 0)


def _run(job: Job, pages: str | None, model: Path | None, *, overlay: bool, split: bool, force: bool) -> Score:
    from notula.jobs import OVERLAY

    def spare(path: Path) -> Path:
        if path.exists() and not force and not job.named:
            raise InputError(job.sources[0], f"{path} exists already; --force replaces it")
        return path

    spare(job.target)
    with progress_bar(job.sources[0].name) as progress:
        score = notula.read(job.sources, pages=pages, model=model, progress=progress)
    numbers = [page.number for page in score.graph.pages if page.number not in score.skipped_pages] if overlay else []
    suffixes = {number: f".p{number}" * (len(score.graph.pages) > 1 or number > 1) for number in numbers}
    pictures = {n: spare(job.target.with_name(f"{job.target.stem}{own}{OVERLAY}.png")) for n, own in suffixes.items()}
    pieces = {job.target: score}
    if split and len(movements := score.movements) > 1:
        pieces = {spare(job.target.with_stem(f"{job.target.stem}.{n}")): piece for n, piece in enumerate(movements, 1)}
    job.target.parent.mkdir(parents=True, exist_ok=True)
    for path, piece in pieces.items():
        piece.write(path)
    if pictures:
        from notula.reader.overlay import write_overlays

        write_overlays(score, pictures)
    return score


def _counts(score: Score) -> tuple[int, int, int]:
    return len(score.graph.pages) - len(score.skipped_pages), len(score.bars), len(score.doubtful_bars)


def _summary(score: Score) -> str:
    pages, bars, doubtful = _counts(score)
    line = f"{counted(pages, 'page')}, {counted(bars, 'bar')}, {doubtful or 'none'} to check"
    if doubtful:
        line += f" ({_listed([bar.number for bar in score.doubtful_bars])})"
    if skipped := score.skipped_pages:
        line += f"; passed over page{'s' * (len(skipped) > 1)} {_listed(skipped)}, with no music"
    if tabbed := score.tablature_pages:
        line += f"; passed over the tablature on page{'s' * (len(tabbed) > 1)} {_listed(tabbed)}"
    return line


def _listed(numbers: list[int]) -> str:
    return ", ".join(map(str, numbers[:_MOST_LISTED])) + ", ..." * (len(numbers) > _MOST_LISTED)
