"""`notula train`"""

from pathlib import Path
from typing import Annotated

import typer

from notula.cli.common import progress_bar, require, say
from notula.errors import InputError, UsageError


def train(
    scores: Annotated[Path, typer.Argument(help="A folder of MusicXML, MXL, MEI or kern files.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The run's folder; an earlier run there goes on.")],
    minutes: Annotated[float, typer.Option(min=0, help="How long to train; 0 only engraves.")] = 120,
    sheets: Annotated[int, typer.Option(min=1, help="How many pages to engrave.")] = 3000,
    start: Annotated[Path | None, typer.Option(help="The model to start from.  [default: the shipped one]")] = None,
    from_scratch: Annotated[bool, typer.Option("--from-scratch", help="Start from random weights.")] = False,
    rate: Annotated[float, typer.Option(min=0, help="The peak learning rate.")] = 2.5e-3,
    cooldown: Annotated[
        float, typer.Option(min=0, max=1, help="The last share of the time, in which the rate falls.")
    ] = 0.6,
    batch: Annotated[int | None, typer.Option(min=2, help="Windows a step.  [default: 12, on CUDA 64]")] = None,
    device: Annotated[str | None, typer.Option(help="cpu or cuda.  [default: cuda if there is one]")] = None,
) -> None:
    """Train the symbol detector on engravings of your scores, and export it as ONNX."""
    require("train", "torch", "onnx", "safetensors", "fontTools")
    from notula.reader.recognise.detector import TRAINABLE
    from notula.training import loop
    from notula.training.detector import run
    from notula.training.sources.scores import build

    device = loop.choose_device(device)
    if start and from_scratch:
        raise UsageError("give --start or --from-scratch, not both")
    folder = output / "sheets"
    with progress_bar("Engraving") as progress:
        for done, total in build(scores, folder, sheets):
            progress(done, total)
    made = len(list(folder.glob("*.npz")))
    if not made:
        raise InputError(scores, "none of the scores could be engraved")
    say(f"{folder}: {made} of {sheets} sheets")
    if minutes:
        settings = loop.RunSettings(minutes, rate, cooldown, batch or (64 if device == "cuda" else 12), device)
        print(run.train(output, settings, None if from_scratch else start or TRAINABLE, say))
