"""`notula graph`: linking symbols, and training and scoring the readers of handwriting."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from notula.cli import graph_groups
from notula.cli.common import Force, counted, free, progress_bar, require, say
from notula.cli.graph_groups import TestList
from notula.errors import InputError, NotulaError, UsageError, describe

if TYPE_CHECKING:
    from notula.graphs.link.training import ScorerDesign
    from notula.training.loop import RunSettings

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Notation graphs of handwritten music, as MuNG.")


Scorer = Annotated[
    Literal["context", "mlp", "kernel"], typer.Option(help="Notula's own, or the thesis's MLP or kernel.")
]
Features = Annotated[Literal["both", "class", "box"], typer.Option(help="What the MLP or the kernel sees.")]
Positions = Annotated[
    Literal["relative", "absolute"] | None,
    typer.Option(help="How the MLP or the kernel is given the boxes.  [default: relative]"),
]
Rate = Annotated[float | None, typer.Option(min=0, help="The peak learning rate.  [default: by scorer]")]
Cores = Annotated[int | None, typer.Option(min=1, help="How many to use.  [default: all]")]
Data = Annotated[Path, typer.Argument(help="A folder of MuNG files with edges, such as MUSCIMA++.")]
LinkModel = Annotated[Path | None, typer.Option(help="A linker made by notula graph train.")]
Minutes = Annotated[float, typer.Option(min=0.001, help="How long to train.")]
Steps = Annotated[int | None, typer.Option(min=1, help="Train for this many steps instead.")]
Device = Annotated[str | None, typer.Option(help="cpu or cuda.  [default: cuda if there is one]")]
Pictures = Annotated[Path | None, typer.Option(help="A folder for a picture of each page's edges.")]
Rows = Annotated[int, typer.Option(min=0, help="How many classes to list, those with the most errors first.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, with every class, instead of a table.")]


@app.command()
def link(
    inputs: Annotated[list[Path], typer.Argument(metavar="NODES.xml...", help="MuNG files, or folders of them.")],
    output: Annotated[Path, typer.Option("--output", "-o", help="The folder for the results, under the same names.")],
    model: LinkModel = None,
    keep: Annotated[bool, typer.Option("--keep-edges", help="Add to the edges that a file has.")] = False,
    force: Force = False,
) -> None:
    """Fill in the edges between the symbols of MuNG files."""
    from notula.graphs.corpus import find_pages
    from notula.graphs.link.files import link_file
    from notula.graphs.link.linker import SHIPPED, load_linker

    paths = {path.resolve(): path for given in inputs for path in find_pages(given)}
    names: dict[str, Path] = {}
    for path in paths.values():
        if (other := names.setdefault(path.name.casefold(), path)) != path:
            raise UsageError(f"{other} and {path} would be written under one name")
        if (output / path.name).resolve() in paths:
            raise UsageError(f"{output / path.name}: the result would replace an input")
    linker, failed = load_linker(model or SHIPPED), False
    for path in paths.values():
        try:
            target = free(output / path.name, force)
            _, linked, unknown = link_file(path, linker, keep=keep)
            output.mkdir(parents=True, exist_ok=True)
            linked.write(target)
        except (NotulaError, OSError) as error:
            say(f"notula: {describe(error)}")
            failed = True
            continue
        line = f"{target}: {counted(len(linked.nodes), 'node')}, {counted(len(linked.edges), 'edge')}"
        listed = ", ".join(f"{kind} ({count})" for kind, count in unknown.most_common())
        say(line + f"; left unlinked, since the model has never seen them: {listed}" * bool(unknown))
    raise typer.Exit(int(failed))


@app.command()
def train(
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model, an .onnx file.")],
    scorer: Scorer = "context",
    features: Features = "both",
    positions: Positions = None,
    start: Annotated[str | None, typer.Option(help='A model to go on from, or "shipped".')] = None,
    test_list: TestList = None,
    minutes: Minutes = 5,
    steps: Steps = None,
    rate: Rate = None,
    cores: Cores = None,
    device: Device = None,
    force: Force = False,
) -> None:
    """Train a linker on all pages but the test pages."""
    require("train", "torch", "onnx", "safetensors")
    from notula.graphs.corpus import licence_of
    from notula.graphs.link import linker, training
    from notula.notation.mung import read_mung

    earlier = linker.SHIPPED if start == "shipped" else Path(start) if start else None
    card = linker.Linker(earlier).card if earlier else None
    if card and scorer != "context":
        positions = positions or training.ScorerDesign.of(card).positions
    design = _design(scorer, features, positions)
    free(output, force or earlier == output).parent.mkdir(parents=True, exist_ok=True)
    paths, settings = _training_pages(data, test_list), _link_settings(scorer, minutes, steps, rate, cores, device)
    pages = [read_mung(path) for path in paths]
    training.train(pages, output, design, settings, start=earlier, licence=licence_of(paths, card), report=say)
    print(output)


@app.command()
def cross_validate(
    data: Data,
    scorer: Scorer = "context",
    features: Features = "both",
    positions: Positions = None,
    fold: Annotated[int | None, typer.Option(min=1, max=5, help="Only this fold.")] = None,
    steps: Annotated[int, typer.Option(min=1, help="How long to train in each fold.")] = 1500,
    rate: Rate = None,
    cores: Cores = None,
    device: Device = None,
) -> None:
    """Train and score a linker on five random folds of all the pages, and print CSV. No model is kept."""
    require("train", "torch", "onnx", "safetensors")
    from notula.graphs.corpus import find_pages
    from notula.graphs.link.folds import FOLDS, score_fold
    from notula.notation.mung import read_mung

    design, settings = _design(scorer, features, positions), _link_settings(scorer, 0, steps, rate, cores, device)
    pages = [read_mung(path) for path in find_pages(data)]
    rows: list[list[float]] = []
    for number in [fold] if fold else range(1, FOLDS + 1):
        figures = score_fold(pages, number, design, settings, say)
        if not rows:
            print("fold", *figures, sep=",")
        rows.append(list(figures.values()))
        print(number, *(f"{value:.2f}" for value in rows[-1]), sep=",", flush=True)
    for label, summary in () if fold else (("mean", fmean), ("sd", stdev)):
        print(label, *(f"{summary(column):.2f}" for column in zip(*rows, strict=True)), sep=",")


def _design(scorer: Scorer, features: Features, positions: Positions) -> ScorerDesign:
    from notula.graphs.link.training import ScorerDesign

    if scorer == "context" and (features != "both" or positions):
        raise UsageError("--features and --positions are for --scorer mlp and --scorer kernel")
    return ScorerDesign(scorer, features, positions or "relative")


def _link_settings(
    scorer: Scorer, minutes: float, steps: int | None, rate: float | None, cores: int | None, device: str | None
) -> RunSettings:
    from notula.graphs.link.training import RATES
    from notula.training.loop import RunSettings, choose_device

    rate = RATES[scorer] if rate is None else rate
    device = choose_device(device)
    return RunSettings(minutes, rate, cooldown=0.7, batch=3, device=device, steps=steps, cores=cores, bfloat16=False)


@app.command()
def evaluate(
    data: Data,
    model: LinkModel = None,
    test_list: TestList = None,
    pictures: Pictures = None,
    rows: Rows = 15,
    as_json: AsJson = False,
) -> None:
    """Score a linker's edges on the test pages, or on all if none are named. Staff objects are left out."""
    from notula.graphs.link.files import link_file
    from notula.graphs.link.linker import SHIPPED, load_linker
    from notula.graphs.picture import write_picture
    from notula.graphs.scores import MatchCounts, count_edges

    linker, edges = load_linker(model or SHIPPED), MatchCounts()
    for path in _test_pages(data, test_list):
        truth, found, _ = link_file(path, linker)
        outcomes = count_edges(edges, truth.nodes, found.nodes, {node.id: node.id for node in truth.nodes})
        if pictures:
            write_picture(pictures / f"{path.stem}.edges.png", truth.nodes, found.nodes, outcomes)
    if not any(row["right"] + row["missed"] for row in edges.counts.values()):
        raise InputError(data, "the pages have no edges to compare with")
    _show({"edges": edges.table()}, rows, as_json)


@app.command()
def train_pages(
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o", help="The run's folder; an earlier run there goes on.")],
    start: Annotated[
        str | None,
        typer.Option(help='A model to start from, or "printed".  [default: the shipped one for handwriting]'),
    ] = None,
    test_list: TestList = None,
    minutes: Minutes = 30,
    steps: Steps = None,
    rate: Annotated[float, typer.Option(min=0, help="The peak learning rate.")] = 2e-3,
    batch: Annotated[int | None, typer.Option(min=2, help="Windows a step.  [default: 12, on CUDA 64]")] = None,
    device: Device = None,
) -> None:
    """Fine-tune the detector on handwritten pages, for notula read --handwritten --model."""
    require("train", "torch", "onnx", "safetensors", "fontTools")
    from notula.graphs.corpus import licence_of
    from notula.graphs.pages import reading, samples
    from notula.graphs.pages.vocabulary import HANDWRITTEN
    from notula.reader.recognise import detector, networks
    from notula.training.detector.run import load_sheets, train_on
    from notula.training.loop import RunSettings, choose_device
    from notula.training.sources.windows import Sampler

    earlier = detector.TRAINABLE if start == "printed" else Path(start) if start else reading.SHIPPED
    card = None if start == "printed" else networks.open_model(earlier, reading.TASK)[1]
    pages, device = _training_pages(data, test_list), choose_device(device)
    sheets, about = load_sheets(output, HANDWRITTEN), {"task": reading.TASK} | licence_of(pages, card)
    sampler = samples.HandSampler(pages, Sampler(sheets) if sheets else None)
    settings = RunSettings(minutes, rate, 0.6, batch or (64 if device == "cuda" else 12), device, steps)
    output.mkdir(parents=True, exist_ok=True)
    print(train_on(sampler, output / "handwritten.onnx", about, settings, earlier, say))


@app.command()
def evaluate_pages(
    data: Data,
    model: Annotated[Path | None, typer.Option(help="A detector made by notula graph train-pages.")] = None,
    overlap: Annotated[
        float, typer.Option(min=0.01, max=1, help="The least intersection over union of a found box and a true one.")
    ] = 0.5,
    test_list: TestList = None,
    pictures: Pictures = None,
    rows: Rows = 15,
    as_json: AsJson = False,
) -> None:
    """Score the nodes and edges that are read from the test pages' images. Staff objects are left out."""
    from notula.graphs.pages.evaluation import score_page
    from notula.graphs.picture import write_picture
    from notula.graphs.scores import MatchCounts

    nodes, edges = MatchCounts(), MatchCounts()
    for path in _test_pages(data, test_list):
        scored = score_page(path, model, overlap, nodes, edges)
        if pictures:
            write_picture(pictures / f"{path.stem}.edges.png", *scored)
    _show({"nodes": nodes.table(), "edges": edges.table()}, rows, as_json)


for _command in (graph_groups.predict, graph_groups.groups, graph_groups.train_groups, graph_groups.evaluate_groups):
    app.command()(_command)


def _training_pages(data: Path, test_list: Path | None) -> list[Path]:
    from notula.graphs.corpus import split_pages

    pages, test = split_pages(data, test_list)
    if not pages:
        raise InputError(data, "every page is a test page")
    say(f"{counted(len(pages), 'page')} to train on, {len(test) or 'none'} kept for testing")
    return pages


def _test_pages(data: Path, test_list: Path | None) -> Iterator[Path]:
    from notula.graphs.corpus import split_pages

    others, test = split_pages(data, test_list)
    say(f"Scoring {counted(len(test), 'test page') if test else counted(len(others), 'page')}")
    with progress_bar("Scoring") as progress:
        for done, path in enumerate(test or others):
            progress(done, len(test or others))
            yield path


def _show(tables: dict[str, dict[str, dict[str, Any]]], rows: int, as_json: bool) -> None:
    if as_json:
        print(json.dumps(tables, indent=1))
        return
    for title, table in tables.items():
        shown = {"".join(filter(str.isprintable, name)): row for name, row in list(table.items())[: rows + 1]}
        width = max(map(len, shown)) + 1
        print(title.ljust(width) + "".join(f"{column:>10}" for column in table["total"]))
        for name, row in shown.items():
            print(name.ljust(width) + "".join(f"{value:>10}" for value in row.values()))
