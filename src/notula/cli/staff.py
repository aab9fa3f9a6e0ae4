"""`notula staff`"""

from pathlib import Path
from typing import Annotated, Literal

import typer

from notula.cli.common import counted, progress_bar, require, say
from notula.errors import NotulaError, UsageError

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)

Encoding = Literal["advance", "short", "semantic", "short-semantic", "agnostic", "short-agnostic"]
Split = Annotated[Literal["train", "validation", "test"] | None, typer.Option(help="Only this split of a data set.")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For everything that is drawn at random.")]
Workers = Annotated[int | None, typer.Option(min=1, help="How many cores to use.  [default: all]")]
Agnostic = Annotated[bool, typer.Option("--agnostic", help="Take a PrIMuS folder's agnostic labels.")]
Device = Annotated[str | None, typer.Option(help="cpu or cuda.  [default: cuda if there is one]")]


@app.callback()
def _staff() -> None:
    """Turn images of single staves into tokens: make data sets, train readers and score them."""


@app.command()
def dataset(
    scores: Annotated[list[Path], typer.Argument(help="MusicXML, MXL, MEI, kern or MuseScore files, or folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A new or empty folder.")],
    encoding: Annotated[Encoding, typer.Option(help="Semantic and agnostic keep only monophonic staves.")] = "advance",
    height: Annotated[int, typer.Option(min=48, max=512, help="Of each image, in pixels.")] = 100,
    edges: Annotated[bool, typer.Option("--edges", help="Show the edges of the neighbouring staves.")] = False,
    marks: Annotated[bool, typer.Option("--keep-marks", help="Keep lyrics, dynamics and the like.")] = False,
    worn: Annotated[bool, typer.Option("--worn", help="Imitate old prints, scans and photographs.")] = False,
    only: Annotated[Literal["monophonic", "polyphonic"] | None, typer.Option(help="Keep only such staves.")] = None,
    held_out: Annotated[
        float, typer.Option(min=0, max=0.45, help="The share of pieces for testing, and as many for validation.")
    ] = 0.1,
    seed: Seed = 0,
    workers: Workers = None,
) -> None:
    """Engrave scores into one image a staff, with labels.tsv."""
    require("staff", "fontTools")
    from notula.staves.dataset import Recipe, make_dataset
    from notula.staves.statistics import statistics

    recipe = Recipe(encoding, height, edges, marks, worn, only, held_out, seed)
    with progress_bar("Engraving") as progress:
        outcome = make_dataset(scores, output, recipe, workers=workers, progress=progress)
    for failure in outcome.failures:
        say(f"notula: {failure}; skipped")
    if outcome.left_out:
        say("Staves left out: " + ", ".join(f"{count} {reason}" for reason, count in outcome.left_out.items()))
    if not outcome.staves:
        raise NotulaError("no staves to write")
    _print_rows(statistics(outcome.staves))
    say(f"{output}: " + ", ".join(f"{outcome.splits[split]} {split}" for split in ("train", "validation", "test")))
    raise typer.Exit(int(bool(outcome.failures)))


@app.command()
def train(
    data: Annotated[list[Path], typer.Argument(help="Data sets, label tables or PrIMuS folders.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The run's folder; an earlier run there goes on.")],
    network: Annotated[
        Literal["transformer", "crnn"] | None, typer.Option(help="[default: that of --start, or transformer]")
    ] = None,
    preset: Annotated[
        Literal["256_4h_4e_4d", "512_8h_2e_2d", "512_8h_4e_4d", "512_8h_6e_6d", "1024_16h_4e_4d"] | None,
        typer.Option(help="One of the paper's Transformers: width, heads, encoder and decoder layers."),
    ] = None,
    width: Annotated[int | None, typer.Option(min=16, max=2048, help="Of each layer.  [default: 128]")] = None,
    heads: Annotated[int | None, typer.Option(min=1, max=32, help="Of attention.  [default: 4]")] = None,
    encoders: Annotated[int | None, typer.Option(min=1, max=24, help="Encoder or LSTM layers.  [default: 2]")] = None,
    decoders: Annotated[int | None, typer.Option(min=1, max=24, help="Decoder layers.  [default: 2]")] = None,
    start: Annotated[Path | None, typer.Option(help="A model to go on from.  [default: the page detector]")] = None,
    from_scratch: Annotated[bool, typer.Option("--from-scratch", help="Start from random weights.")] = False,
    freeze: Annotated[bool, typer.Option("--freeze", help="Keep the convolutional features as they start.")] = False,
    minutes: Annotated[float, typer.Option(min=0.01, help="How long to train.")] = 30,
    steps: Annotated[int | None, typer.Option(min=1, help="Train for this many steps instead.")] = None,
    rate: Annotated[float, typer.Option(min=0, max=1, help="The peak learning rate.")] = 2e-3,
    cooldown: Annotated[
        float, typer.Option(min=0, max=1, help="The last share of the run, when the rate falls.")
    ] = 0.7,
    batch: Annotated[int | None, typer.Option(min=1, help="Staves a step.  [default: 6, on CUDA 32]")] = None,
    augment: Annotated[bool, typer.Option(help="Stretch, tilt and wear the images.")] = True,
    agnostic: Agnostic = False,
    device: Device = None,
    workers: Workers = None,
    seed: Seed = 0,
) -> None:
    """Train a CRNN or a Transformer on the train split, and follow it on the validation split."""
    require("staff,train", "fontTools", "matplotlib", "onnx", "openpyxl", "rapidfuzz", "safetensors", "torch")
    from notula.staves import training
    from notula.staves.labels import load_examples
    from notula.staves.network import PRESETS
    from notula.training.loop import RunSettings, choose_device

    if from_scratch and (start or freeze):
        raise UsageError(f"give {'--start' if start else '--freeze'} or --from-scratch, not both")
    given = {"kind": network, "width": width, "heads": heads, "encoders": encoders, "decoders": decoders}
    shape = (PRESETS[preset] if preset else {}) | {name: value for name, value in given.items() if value}
    device = choose_device(device)
    settings = RunSettings(minutes, rate, cooldown, batch or (32 if device == "cuda" else 6), device, steps, workers)
    examples = [example for source in data for example in load_examples(source, agnostic=agnostic)]
    plan = training.RunPlan(shape, start, from_scratch, augment, seed, freeze)
    with progress_bar("Checking") as progress:
        run = training.Run(examples, output, plan, progress)
    print(run.train(settings, say))


@app.command()
def transcribe(
    images: Annotated[list[Path], typer.Argument(help="Images of one staff each, folders of them, or data sets.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The .tsv, .csv or .xlsx table to write.")],
    model: Annotated[Path | None, typer.Option(help="A trained network.  [default: the page reader]")] = None,
    encoding: Annotated[Encoding | None, typer.Option(help="[default: the model's, or advance]")] = None,
    split: Split = None,
    device: Device = None,
    workers: Workers = None,
) -> None:
    """Write the tokens of each image."""
    if model:
        require("staff,train", "fontTools", "safetensors", "torch")
    _require_for_tables(output, *images)
    from notula.staves import transcription
    from notula.staves.labels import check_table
    from notula.tables import write_table

    paths = transcription.find_images(images, split)
    check_table(output, [*paths, *images])
    rows, failures = [], 0
    with progress_bar("Reading") as progress:
        results = transcription.transcribe(paths, model, encoding=encoding, device=device, workers=workers)
        for path, result in zip(paths, results, strict=True):
            if isinstance(result, NotulaError):
                say(f"notula: {result}")
                failures += 1
            rows.append((transcription.name_in(output, path), result if isinstance(result, str) else ""))
            progress(len(rows), len(paths))
    if failures < len(paths):  # an earlier table is worth more than one without results
        write_table(output, ["image", "tokens"], rows)
    raise typer.Exit(int(bool(failures)))


@app.command()
def evaluate(
    truth: Annotated[Path, typer.Argument(help="A data set, a label table or a PrIMuS folder.")],
    transcriptions: Annotated[Path, typer.Argument(help="A table with the columns image and tokens.")],
    split: Split = None,
    confusions: Annotated[int, typer.Option(min=0, help="How many of the commonest confusions to list.")] = 10,
) -> None:
    """Give the symbol, sequence, pitch and rhythm error rates, in percent."""
    require("staff", "openpyxl", "rapidfuzz")
    from notula.staves import metrics
    from notula.staves.encodings import is_agnostic
    from notula.staves.labels import encoding_of, load_examples

    readings = load_examples(transcriptions)
    result = metrics.evaluate(load_examples(truth, agnostic=is_agnostic(encoding_of(readings))), readings, split)
    if result.missing:
        number = counted(len(result.missing), "image")
        say(f"notula: {number} without a transcription counted as read empty, such as {result.missing[0].name}")
    if result.oddities:
        say(f"notula: {result.oddities[0]}; {counted(len(result.oddities), 'such label')} compared as plain words")
    groups = {name: errors for name, errors in result.groups.items() if errors.staves}
    rows = [["", *groups], ["Staves", *(str(e.staves) for e in groups.values())]]
    rows += [["Symbols", *(str(e.symbols) for e in groups.values())]]
    rows += [[name, *(f"{e.rates()[name]:.2f}" for e in groups.values())] for name in groups["all"].rates()]
    _print_rows(rows)
    if commonest := groups["all"].confusions.most_common(confusions):
        print("\nCommonest confusions (true -> read)")
        for (true, read), count in commonest:
            print(f"{count:6}  {true} -> {ascii(read)[1:-1]}")


@app.command()
def convert(
    labels: Annotated[Path, typer.Argument(help="A table of tokens, a data set or a PrIMuS folder.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="A table; for MusicXML, a new or empty folder.")],
    to: Annotated[Literal["musicxml", Encoding], typer.Option(help="What to write.")] = "musicxml",
    split: Split = None,
    agnostic: Agnostic = False,
) -> None:
    """Write tokens as MusicXML, one file a staff, or in another encoding."""
    _require_for_tables(labels, output)
    from notula.staves import conversion

    if to == "musicxml":
        say(f"{output}: {counted(conversion.to_musicxml(labels, output, split, agnostic=agnostic), 'file')}")
    else:
        conversion.to_encoding(labels, output, to, split, agnostic=agnostic)


def _require_for_tables(*paths: Path) -> None:
    if any(path.suffix.lower() == ".xlsx" for path in paths):
        require("staff", "openpyxl")


def _print_rows(rows: list[list[str]]) -> None:
    for title, *cells in rows:
        print(title.ljust(20) + "".join(cell.rjust(12) for cell in cells))
