"""`notula deeds`"""

import json
import sys
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from notula.cli.common import counted, progress_bar, require, say
from notula.deeds.settings import Method, Optimiser, Perceptron, Settings
from notula.errors import InputError, UsageError
from notula.tables import Cell, as_csv, check_output, check_target, write_table

if TYPE_CHECKING:
    from notula.deeds.classifier import Verdict

app = typer.Typer(
    help="Classify, divide and search handwritten deeds without transcribing them.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Labels = Annotated[Path, typer.Argument(help="A CSV or xlsx table with the columns file and label.")]
ModelFile = Annotated[Path, typer.Argument(help="A model from `notula deeds train`.")]
Table = Annotated[Path | None, typer.Option("-o", "--output", help="A .csv or .xlsx file. Default: print CSV.")]
Prune = Annotated[float, typer.Option(help="Drop word spots with this probability or less.")]
Words = Annotated[int, typer.Option(help="The size of the vocabulary.")]
Seed = Annotated[int, typer.Option(help="Another seed gives other folds and starting weights.")]
Units = Annotated[int, typer.Option(help="Perceptrons: units in each hidden layer.")]
Optimise = Annotated[Optimiser, typer.Option("--optimiser", "--optimizer", help="Perceptrons: the optimiser.")]
Rate = Annotated[float, typer.Option(help="Perceptrons: the learning rate.")]
Batch = Annotated[int, typer.Option(help="Perceptrons: deeds in a batch.")]
Epochs = Annotated[int, typer.Option(help="Perceptrons: passes over the deeds.")]

_DEFAULT = Settings()
_VERDICT_COLUMNS = ("confidence", "review", "reason", "words")


def _require(*methods: Method) -> None:
    require("deeds", "filelock", "matplotlib", "numba", "openpyxl", "polars", "rapidfuzz", "safetensors", "scipy")
    if set(methods) - {Method.LINEAR}:
        require("train", "torch")


class _Faults:
    """Reports each file that cannot be used, so that the others are done before the command fails."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, error: InputError) -> None:
        say(f"notula: {error}")
        self.count += 1

    def finish(self) -> None:
        if self.count:
            raise typer.Exit(1)


def _put(output: Path | None, columns: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    if output:
        write_table(output, columns, rows)
    else:
        sys.stdout.buffer.write(as_csv(columns, rows).encode())


def _cells(verdict: "Verdict") -> list[Cell]:
    confidence = round(verdict.confidence, 4)
    return [verdict.label, confidence, "yes" if verdict.reason else "", verdict.reason, " ".join(verdict.words)]


@app.command()
def train(
    labels: Labels,
    output: Annotated[Path, typer.Option("-o", "--output", help="The model file to write.")],
    method: Annotated[Method, typer.Option(help="The classifier; mlpN has N hidden layers.")] = _DEFAULT.method,
    words: Words = _DEFAULT.words,
    prune: Prune = _DEFAULT.prune,
    seed: Seed = _DEFAULT.seed,
    units: Units = _DEFAULT.perceptron.units,
    optimiser: Optimise = _DEFAULT.perceptron.optimiser,
    rate: Rate = _DEFAULT.perceptron.rate,
    batch: Batch = _DEFAULT.perceptron.batch,
    epochs: Epochs = _DEFAULT.perceptron.epochs,
) -> None:
    """Learn the types of deeds, and how they start and end, from labelled examples."""
    _require(method)
    from notula.deeds import model
    from notula.deeds.labels import read_labels
    from notula.deeds.model_file import save_model

    settings = Settings(method, words, prune, seed, Perceptron(units, optimiser, rate, batch, epochs))
    deeds = read_labels(labels)
    check_target(output, [labels, *deeds.documents])
    with progress_bar("Training") as progress:
        trained = model.train(deeds, settings, note=say, progress=progress)
    save_model(trained, output)
    say(f"{output}: {counted(len(trained.classifier.classes), 'type')} from {counted(len(deeds.documents), 'deed')}")


@app.command()
def classify(
    model: ModelFile,
    files: Annotated[list[Path], typer.Argument(help="Documents: each a file, or a folder of its pages.")],
    output: Table = None,
    each: Annotated[bool, typer.Option("--each", help="A folder holds many documents, not the pages of one.")] = False,
) -> None:
    """Give each document a type, a confidence and the words that decided it."""
    _require()
    from notula.deeds.model_file import load_model
    from notula.deeds.sources import documents_in

    documents = [found for file in files for found in (documents_in(file) if each and file.is_dir() else [file])]
    if not documents:
        raise InputError(files[0], "no documents in this folder")
    if output:
        check_output(output, [model, *documents])
    faults = _Faults()
    with progress_bar("Classifying") as progress:
        verdicts = load_model(model).classify(documents, on_error=faults, progress=progress)
    if faults.count < len(documents):
        rows = ([str(document), *_cells(verdict)] for document, verdict in zip(documents, verdicts, strict=True))
        _put(output, ["file", "label", *_VERDICT_COLUMNS], rows)
    if output and not faults.count:
        say(f"{output}: {counted(len(verdicts), 'document')}, {sum(bool(v.reason) for v in verdicts)} to review")
    faults.finish()


@app.command()
def segment(
    model: ModelFile,
    bundle: Annotated[Path, typer.Argument(help="A folder of pages, or one file that holds them all.")],
    output: Table = None,
) -> None:
    """Find where each deed starts in a bundle, and write its catalogue."""
    _require()
    from notula.deeds.model_file import load_model

    if output:
        check_output(output, [model, bundle])
    deeds = load_model(model).segment(bundle)
    rows = (
        [deed.first_page, deed.last_page, *_cells(deed.verdict)]
        + [cell for page in (deed.starts_at, deed.ends_at) for cell in (str(page.file), page.name)]
        for deed in deeds
    )
    places = "first_file", "first_name", "last_file", "last_name"
    _put(output, ["first_page", "last_page", "type", *_VERDICT_COLUMNS, *places], rows)
    if output:
        say(f"{output}: {counted(len(deeds), 'deed')}, {sum(bool(deed.verdict.reason) for deed in deeds)} to review")


@app.command()
def evaluate(
    labels: Labels,
    test: Annotated[Path | None, typer.Option(help="Test on the deeds of this table instead of by folds.")] = None,
    segments: Annotated[bool, typer.Option("--segment", help="Measure segmentation; needs --test.")] = False,
    folds: Annotated[int, typer.Option(help="Folds of the cross-validation.")] = 5,
    repeats: Annotated[int, typer.Option(help="Repeats, each with other folds or page cuts.")] = 3,
    plot: Annotated[Path | None, typer.Option(help="Draw error against vocabulary size: .png, .svg or .pdf.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")] = False,
    methods: Annotated[
        list[Method] | None, typer.Option("--method", help="The classifier; repeat it for more lines in the plot.")
    ] = None,
    words: Words = _DEFAULT.words,
    prune: Prune = _DEFAULT.prune,
    seed: Seed = _DEFAULT.seed,
    units: Units = _DEFAULT.perceptron.units,
    optimiser: Optimise = _DEFAULT.perceptron.optimiser,
    rate: Rate = _DEFAULT.perceptron.rate,
    batch: Batch = _DEFAULT.perceptron.batch,
    epochs: Epochs = _DEFAULT.perceptron.epochs,
) -> None:
    """Measure the error by repeated cross-validation, or on another bundle."""
    methods = methods or [_DEFAULT.method]
    _require(*methods)
    from notula.deeds import evaluation, report
    from notula.deeds.labels import read_labels

    settings = Settings(methods[0], words, prune, seed, Perceptron(units, optimiser, rate, batch, epochs))
    if methods[1:] and not plot:
        raise UsageError("several methods are for --plot; evaluate them one at a time")
    if plot:
        check_target(plot)
        if plot.suffix.lower() not in report.PLOT_SUFFIXES:
            raise UsageError(f"{plot}: the name of a plot ends in .png, .svg or .pdf")
    deeds, tested = read_labels(labels), read_labels(test) if test else None
    if segments:
        if plot or not tested:
            raise UsageError("--segment needs --test, and draws no plot")
        result = evaluation.evaluate_segmentation(deeds, tested, settings, repeats)
        print(json.dumps(result) if as_json else report.describe_segmentation(result))
        return
    experiment = evaluation.Experiment(deeds, tested, settings=settings, folds=folds, repeats=repeats, note=say)
    with progress_bar("Evaluating") as progress:
        result = experiment.run(progress=progress).summary()
        text = report.describe_classification(result)
        if plot:
            result["curve"] = points = []
            for method in methods:
                for point in experiment.curve(replace(settings, method=method)):
                    points.append(point)
                    progress(len(points), len(methods) * len(evaluation.CURVE_SIZES))
            report.plot_curve(points, plot)
            text += f"\n\n{report.describe_curve(points)}"
    print(json.dumps(result) if as_json else text)


@app.command("words")
def rank(labels: Labels, output: Table = None, words: Words = _DEFAULT.words, prune: Prune = _DEFAULT.prune) -> None:
    """List the words that say most about a deed's type, with their information gain and Idf."""
    _require()
    from notula.deeds.labels import read_labels
    from notula.deeds.weights import rank_words

    settings = Settings(words=words, prune=prune)
    if output:
        check_output(output, [labels])
    deeds = read_labels(labels)
    ranked = rank_words(deeds.documents, deeds.labels.tolist(), prune=settings.prune).head(settings.words)
    _put(output, ranked.columns, ranked.iter_rows())


@app.command()
def index(
    folder: Annotated[Path, typer.Argument(metavar="INDEX", help="The index: a folder that is made or extended.")],
    files: Annotated[list[Path], typer.Argument(help="Files, and folders to search for files.")],
    prune: Prune = 0.0,
) -> None:
    """Build or extend a search index. Files that have not changed are passed over."""
    _require()
    from notula.deeds.index import update_index

    faults = _Faults()
    with progress_bar("Indexing") as progress:
        update = update_index(folder, files, prune=prune, on_error=faults, progress=progress)
    if not faults.count or update.read:
        files_read, pages = counted(update.read, "file"), counted(update.pages, "page")
        say(f"{folder}: {files_read} read, {update.unchanged} unchanged, {pages} in all")
    faults.finish()


@app.command()
def search(
    folder: Annotated[Path, typer.Argument(metavar="INDEX", help="An index from `notula deeds index`.")],
    query: Annotated[list[str], typer.Argument(help='Words, AND, OR, NOT, ( ), "a phrase", wild*, wil?, approximate~')],
    output: Table = None,
    threshold: Annotated[float, typer.Option(help="The least probability of a page, from 0 to 1.")] = 0.0,
    limit: Annotated[int | None, typer.Option(help="The most pages to give. Default: 50, or all with -o.")] = None,
) -> None:
    """Find the pages that answer a query, the likeliest first."""
    _require()
    from notula.deeds.search import Index

    if output:
        check_output(output)
    limit = 50 if limit is None and not output else limit
    hits, total, unplaced = Index(folder).search(" ".join(query), threshold=threshold, limit=limit)
    rows: list[list[Cell]] = []
    for hit in hits:
        box: Sequence[Cell] = hit.box or [None] * 4
        rows.append([hit.file, hit.page, hit.probability, hit.words, *box, hit.line])
    _put(output, ["file", "page", "probability", "words", "left", "top", "right", "bottom", "line"], rows)
    say(counted(total, "page") + f", of which the first {len(hits)}; --limit gives more" * (len(hits) < total))
    if unplaced:
        say(f"phrases were not sought on {counted(unplaced, 'page')} without word positions")
