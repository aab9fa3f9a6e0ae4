"""`notula graph groups`, `train-groups`, `evaluate-groups` and `predict`"""

import sys
from collections import Counter
from dataclasses import asdict, astuple, fields
from itertools import product
from pathlib import Path
from statistics import fmean, stdev
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from notula.cli.common import Force, counted, free, progress_bar, require, say
from notula.errors import InputError, UsageError
from notula.files import replacing

if TYPE_CHECKING:
    from notula.graphs.groups.design import Design, TrainingOptions
    from notula.training.loop import RunSettings

_DOUBTFUL = 0.5  # the share of the views that agree

Data = Annotated[Path, typer.Argument(help="A folder of MuNG files with masks, such as MUSCIMA++.")]
Model = Annotated[Path | None, typer.Option(help="A model made by train-groups.  [default: the shipped one]")]
TestList = Annotated[
    Path | None, typer.Option("--test", help="The test pages' names, one a line.  [default: the folder's own list]")
]


def predict(
    images: Annotated[list[Path], typer.Argument(help="Images, each of one beamed group, flagged note or chord.")],
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", help="A folder for NAME.graph.json and NAME.graph.png.  [default: print JSON]"),
    ] = None,
    model: Model = None,
    force: Force = False,
) -> None:
    """Read the image of a note group: its heads, stems, beams and flags, and the edges between them."""
    from notula.graphs.groups.ink import read_ink
    from notula.graphs.groups.picture import draw
    from notula.graphs.groups.prediction import SHIPPED, GroupReader
    from notula.graphs.groups.records import as_line, predicted_record

    reader, failed = GroupReader(model or SHIPPED), False
    if output:
        _check_names(images, output, force)
    for image in images:
        try:
            ink = read_ink(image)
        except InputError as error:
            say(f"notula: {error}")
            failed = True
            continue
        found = reader(ink)
        line = as_line(predicted_record(str(image), found))
        if output:
            _write(output / f"{image.stem}.graph.json", line)
            _write(output / f"{image.stem}.graph.png", draw(ink, {"": found.graph}))
            sizes = counted(len(found.graph.nodes), "node"), counted(len(found.graph.edges), "edge")
            say(f"{output / image.stem}.graph.json and .png: {', '.join(sizes)}")
        else:
            sys.stdout.buffer.write(line)
        if found.agreement <= _DOUBTFUL:
            say(f"{image}: doubtful; only {found.agreement:.0%} of the views gave this graph")
    raise typer.Exit(int(failed))


def groups(
    data: Data,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A folder for each group's image and true graph.")
    ] = None,
    force: Force = False,
) -> None:
    """Count the note groups of annotated pages, and cut them out."""
    import cv2

    from notula.graphs.corpus import find_pages
    from notula.graphs.groups.extract import read_groups
    from notula.graphs.groups.records import as_line, record

    found = read_groups(find_pages(data))
    if output:
        for group, suffix in product(found, (".png", ".json")):
            free(output / f"{group.name}{suffix}", force)
        for group in found:
            _write(output / f"{group.name}.png", cv2.imencode(".png", 255 - group.image)[1].tobytes())
            _write(output / f"{group.name}.json", as_line(record(f"{group.name}.png", group.truth("stems"))))
    classes = Counter(name for group in found for name in group.graph.nodes)
    totals = {"groups": len(found), "nodes": classes.total(), "edges": sum(len(group.graph.edges) for group in found)}
    for name, number in [*totals.items(), *classes.most_common()]:
        print(f"{name:16}{number:8}")


def train_groups(
    data: Data,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="The .onnx file to write.")] = None,
    test: TestList = None,
    fold: Annotated[int | None, typer.Option(min=1, max=5, help="Also leave out this fifth of the pages.")] = None,
    folds: Annotated[bool, typer.Option("--folds", help="Train and score all five folds, and print CSV.")] = False,
    grid: Annotated[bool, typer.Option("--grid", help="The same for each of the paper's 56 settings.")] = False,
    size: Annotated[Literal["compact", "paper"], typer.Option(help="The network.")] = "compact",
    attention: Annotated[bool, typer.Option(help="Whether the decoder attends to the image at each step.")] = True,
    penalty: Annotated[float, typer.Option(min=0, help="The weight of the doubly stochastic penalty.")] = 0,
    order: Annotated[
        Literal["stems", "alphabetical", "topological"], typer.Option(help="How the nodes are put in a sequence.")
    ] = "stems",
    edges: Annotated[bool, typer.Option("--edges/--nodes-only", help="Learn graphs, or only multisets.")] = True,
    augmentation: Annotated[
        Literal["handwriting", "paper", "none"], typer.Option(help="How the images are varied.")
    ] = "handwriting",
    supplement: Annotated[bool, typer.Option(help="Also learn from single notes and from made-up groups.")] = True,
    fraction: Annotated[float, typer.Option(min=0.001, max=1, help="The share of the groups to learn from.")] = 1,
    steps: Annotated[int, typer.Option(min=1, help="How many batches to learn from.")] = 12_000,
    batch: Annotated[int, typer.Option(min=2, max=1024, help="Groups a step.")] = 32,
    rate: Annotated[float, typer.Option(min=0, max=1, help="The peak learning rate.")] = 3e-3,
    start: Annotated[
        str | None, typer.Option(help='A model to go on from, or "shipped".  [default: random weights]')
    ] = None,
    cores: Annotated[int | None, typer.Option(min=1, help="How many to use.  [default: all]")] = None,
    device: Annotated[str | None, typer.Option(help="cpu or cuda.  [default: cuda if there is one]")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**31, help="For everything that is drawn at random.")] = 0,
    force: Force = False,
) -> None:
    """Train a reader of note groups, without the positions of their symbols. The test pages are left out."""
    require("train", "torch", "onnx", "safetensors")
    from notula.graphs.corpus import split_pages
    from notula.graphs.groups import evaluation, experiments, extract, prediction, training
    from notula.graphs.groups.design import Design, TrainingOptions
    from notula.tables import check_target
    from notula.training import loop

    if penalty and not attention:
        raise UsageError("--penalty acts on the attention, so it cannot go with --no-attention")
    earlier = prediction.SHIPPED if start == "shipped" else Path(start) if start else None
    design = Design(size, attention, order, edges)
    options = TrainingOptions(augmentation, penalty, fraction, seed, supplement)
    settings = loop.RunSettings(rate=rate, batch=batch, device=loop.choose_device(device), steps=steps, cores=cores)
    pages, _ = split_pages(data, test)
    if not pages:
        raise InputError(data, "all its pages are test pages")
    if folds or grid:
        if output or fold or start:
            raise UsageError("--folds and --grid train anew and keep no model; leave out -o, --fold and --start")
        _cross_validate(pages, list(experiments.paper_grid(design, options)) if grid else [(design, options)], settings)
        return
    if not output or output.suffix.lower() != ".onnx":
        raise UsageError("name the model to write with -o, ending in .onnx")
    check_target(free(output, force or output == earlier))
    if earlier and (own := prediction.GroupReader(earlier).design) != design:
        differences = (f"{name} {value}" for name, value in asdict(own).items() if value != getattr(design, name))
        raise UsageError(f"{start}: this model has {' and '.join(differences)}; give the same options to go on from it")
    found = extract.read_groups(evaluation.split_fold(pages, fold)[0] if fold else pages, supplement)
    whole = sum(len(group.graph.nodes) >= extract.FEWEST_NODES for group in found)
    sizes = counted(whole, "group"), counted(len(found) - whole, "single note")
    say(f"{' and '.join(sizes)} on {counted(len({group.page for group in found}), 'page')}")
    training.train(found, output, design, options, settings, earlier, say)
    print(output)


def evaluate_groups(
    data: Data,
    model: Model = None,
    test: TestList = None,
    fold: Annotated[int | None, typer.Option(min=1, max=5, help="Score this fifth of the other pages.")] = None,
    one_view: Annotated[bool, typer.Option("--one-view", help="Read each image once, without voting.")] = False,
    errors: Annotated[Path | None, typer.Option(help="A folder for a picture of each group that was misread.")] = None,
    force: Force = False,
) -> None:
    """Score a reader of note groups on the test pages, or on all pages if none is named as such."""
    from notula.graphs.corpus import split_pages
    from notula.graphs.groups.evaluation import outcomes, split_fold
    from notula.graphs.groups.extract import read_groups
    from notula.graphs.groups.metrics import score
    from notula.graphs.groups.picture import draw
    from notula.graphs.groups.prediction import SHIPPED, GroupReader

    reader = GroupReader(model or SHIPPED)
    others, tested = split_pages(data, test)
    pages = split_fold(others, fold)[1] if fold else tested or others
    if known := {page.stem for page in pages} & set(reader.card["recipe"]["pages"]):
        say(f"notula: the model was trained on {len(known)} of these {len(pages)} pages, so the figures flatter it")
    found, pairs = read_groups(pages), []
    with progress_bar("Reading") as progress:
        for group, (ours, truth) in zip(found, outcomes(reader, found, one_view), strict=True):
            pairs.append((ours, truth))
            if errors and not score([(ours, truth)]).exact:
                picture = draw(group.image, {"read": ours, "true": truth})
                _write(free(errors / f"{group.name}.error.png", force), picture)
            progress(len(pairs), len(found))
    scores = score(pairs)
    print(f"{counted(len(found), 'group')} on {counted(len(pages), 'page')}")
    rows = {
        "multiset IoU": scores.iou,
        "symbol accuracy": scores.accuracy,
        "symbol accuracy as spelled": scores.accuracy_in_order,
        "edge F1": scores.edge_f1 if reader.design.edges else None,
        "wholly right": scores.exact,
    }
    for name, share in rows.items():
        if share is not None:
            print(f"{name:32}{100 * share:6.1f}")


def _cross_validate(
    pages: list[Path], trials: list[tuple["Design", "TrainingOptions"]], settings: "RunSettings"
) -> None:
    """Print a CSV row for each fold as it ends, then their mean and standard deviation."""
    from notula.graphs.groups.experiments import cross_validate
    from notula.graphs.groups.metrics import Scores

    print("attention,order,augmentation,fraction,fold", *(field.name for field in fields(Scores)), sep=",")
    for design, options in trials:
        name, rows = (design.attention, design.order, options.augmentation, options.fraction), []
        for fold, scores in enumerate(cross_validate(pages, design, options, settings, say), 1):
            rows.append([100 * share for share in astuple(scores)])
            print(*name, fold, *(f"{value:.2f}" for value in rows[-1]), sep=",", flush=True)
        for label, summary in ("mean", fmean), ("sd", stdev):
            print(*name, label, *(f"{summary(column):.2f}" for column in zip(*rows, strict=True)), sep=",", flush=True)


def _check_names(images: list[Path], folder: Path, force: bool) -> None:
    """Refuse, before anything is written, results that would replace an input, each other or an earlier one."""
    owners: dict[str, Path] = {}
    inputs = {image.resolve() for image in images}
    for image in images:
        if (owner := owners.setdefault(image.stem.casefold(), image)) != image:
            raise UsageError(f"{owner} and {image} would both be written as {image.stem}.graph.json")
        if (picture := folder / f"{image.stem}.graph.png").resolve() in inputs:
            raise UsageError(f"{picture}: the result would replace an input")
        free(picture, force)
        free(picture.with_suffix(".json"), force)


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as file:
        file.write(content)
