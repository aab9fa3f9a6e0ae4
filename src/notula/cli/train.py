"""`notula train`"""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from notula.cli.common import counted, progress_bar, require, say
from notula.errors import InputError, UsageError

_RATE, _ADAPTING_RATE = 2.5e-3, 5e-4  # a short run at the first would forget more than it learns


def train(
    sources: Annotated[
        list[Path],
        typer.Argument(help="Files or folders: scores (MusicXML, MXL, MEI, kern), scans, and .notula readings."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", help="The run's folder; an earlier run there goes on.")],
    minutes: Annotated[float, typer.Option(min=0, help="How long to train; 0 only prepares the samples.")] = 120,
    sheets: Annotated[int, typer.Option(min=1, help="How many pages to engrave.")] = 3000,
    start: Annotated[Path | None, typer.Option(help="The model to start from.  [default: the shipped one]")] = None,
    from_scratch: Annotated[bool, typer.Option("--from-scratch", help="Start from random weights.")] = False,
    rate: Annotated[
        float | None, typer.Option(min=0, help="The peak learning rate.  [default: 0.0025, with scans 0.0005]")
    ] = None,
    cooldown: Annotated[
        float, typer.Option(min=0, max=1, help="The last share of the time, in which the rate falls.")
    ] = 0.6,
    batch: Annotated[int | None, typer.Option(min=2, help="Windows a step.  [default: 12, on CUDA 64]")] = None,
    device: Annotated[str | None, typer.Option(help="cpu or cuda.  [default: cuda if there is one]")] = None,
) -> None:
    """Train the symbol detector on your scores, scans and corrected readings, and export it as ONNX."""
    require("train", "torch", "onnx", "safetensors", "fontTools")
    from notula.reader.recognise.detector import SHIPPED, TRAINABLE
    from notula.training import loop
    from notula.training.detector import run
    from notula.training.sources import scans, scores
    from notula.training.sources.inputs import sort_inputs

    device = loop.choose_device(device)
    if start and from_scratch:
        raise UsageError("give --start or --from-scratch, not both")
    engraved, scanned = output / "sheets", output / "scans"
    complete = scores.is_complete(engraved, sheets)
    # Samples that were made on another machine need no sources.
    inputs = sort_inputs([source for source in sources if source.exists() or not complete], output)
    if not complete and not inputs.scores and not inputs.scans:
        raise InputError(sources[0], "no scores, scans or saved readings here")

    if inputs.scans:
        _show("Labelling", scans.build(inputs.scans, scanned, start or SHIPPED, say))
        say(f"{scanned}: {counted(len(list(scanned.glob('*.npz'))), 'system')} with bars to learn from")
    if not complete:
        if not (music := inputs.scores or sorted(scanned.glob("*.mxl"))):
            raise InputError(sources[0], "none of the scans could be read")
        _show("Engraving", scores.build(music, engraved, sheets))
    if not (made := len(list(engraved.glob("*.npz")))):
        raise InputError(sources[0], "none of the scores could be engraved")
    say(f"{engraved}: {made} of {sheets} sheets")

    if minutes:
        if rate is None:
            rate = _ADAPTING_RATE if scanned.exists() and not from_scratch else _RATE
        settings = loop.RunSettings(minutes, rate, cooldown, batch or (64 if device == "cuda" else 12), device)
        print(run.train(output, settings, None if from_scratch else start or TRAINABLE, say))


def _show(label: str, steps: Iterable[tuple[int, int]]) -> None:
    with progress_bar(label) as progress:
        for done, total in steps:
            progress(done, total)
