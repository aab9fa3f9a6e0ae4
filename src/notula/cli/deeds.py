"""`notula deeds`"""

import json
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from notula.cli.common import Faults, counted, progress_bar, put_table, require, say
from notula.deeds.settings import Method, Optimiser, Perceptron, Settings
from notula.errors import InputError, UsageError
from notula.tables import Cell, check_output, check_target

if TYPE_CHECKING:
    import polars as pl

    from notula.deeds.labels import Labelled
    from notula.deeds.results import Record, ResultTable

app = typer.Typer(
    help="Classify, divide and search handwritten deeds without transcribing them.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

Labels = Annotated[
    list[Path],
    typer.Argument(
        help="CSV or xlsx tables with the columns file and label, or checked results of classify or segment."
    ),
]
FileColumn = Annotated[str, typer.Option(help="What the tables of labels call their column of files.")]
LabelColumn = Annotated[str, typer.Option(help="What they call their column of labels.")]
AllRows = Annotated[bool, typer.Option("--all-rows", help="Learn a result's unchecked rows too.")]
InOrder = Annotated[
    bool, typer.Option("--in-order", help="Keep the input's order, not that of what is worth checking.")
]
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


def _require(*methods: Method) -> None:
    require("deeds", "filelock", "matplotlib", "numba", "openpyxl", "polars", "rapidfuzz", "safetensors", "scipy")
    if set(methods) - {Method.LINEAR}:
        require("train", "torch")


def _put_result(output: Path | None, table: "ResultTable", records: list["Record"], noun: str) -> None:
    put_table(output, table.columns, ([record.get(column) for column in table.columns] for record in records))
    if output:
        marked = sum(bool(record["review"]) for record in records)
        kept = f", {len(table.checked)} checked before and kept" if table.checked else ""
        say(f"{output}: {counted(len(records), noun)}, {marked} to review{kept}")


def _labelled(tables: list[Path], file_column: str, label_column: str, all_rows: bool) -> "Labelled":
    from notula.deeds.label_tables import Columns
    from notula.deeds.labels import read_labels

    return read_labels(*tables, columns=Columns(file_column, label_column), all_rows=all_rows, note=say)


def _inputs(tables: list[Path], deeds: "Labelled") -> list[Path]:
    """What a result must not replace."""
    documents = [*deeds.documents, *deeds.unlabelled]
    return [*tables, *(document if isinstance(document, Path) else document.bundle for document in documents)]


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
    file_column: FileColumn = "file",
    label_column: LabelColumn = "label",
    all_rows: AllRows = False,
) -> None:
    """Learn the types of deeds, and how they start and end, from labelled examples."""
    _require(method)
    from notula.deeds import model
    from notula.deeds.model_file import save_model

    settings = Settings(method, words, prune, seed, Perceptron(units, optimiser, rate, batch, epochs))
    deeds = _labelled(labels, file_column, label_column, all_rows)
    check_target(output, _inputs(labels, deeds))
    with progress_bar("Training") as progress:
        trained = model.train(deeds, settings, note=say, progress=progress)
    save_model(trained, output)
    say(f"{output}: {counted(len(trained.classifier.classes), 'type')} from {counted(len(deeds.documents), 'deed')}")


@app.command()
def classify(
    model: ModelFile,
    files: Annotated[list[Path], typer.Argument(help="Documents: each a file, or a folder or zip of its pages.")],
    output: Table = None,
    each: Annotated[bool, typer.Option("--each", help="A folder holds many documents, not the pages of one.")] = False,
    in_order: InOrder = False,
) -> None:
    """Give each document a type, a confidence and the words that decided it. Those most worth checking come first."""
    _require()
    from notula.deeds.archives import is_folder
    from notula.deeds.model_file import load_model
    from notula.deeds.results import TYPES, ResultTable
    from notula.deeds.sources import documents_in

    documents = [found for file in files for found in (documents_in(file) if each and is_folder(file) else [file])]
    if not documents:
        raise InputError(files[0], "no documents in this folder")
    if output:
        check_output(output, [model, *documents])
    table, faults = ResultTable(output, TYPES), Faults()
    with progress_bar("Classifying") as progress:
        verdicts = load_model(model).classify(table.unchecked(documents), on_error=faults, progress=progress)
    if faults.count < len(documents):
        _put_result(output, table, table.types(documents, verdicts, in_order=in_order), "document")
    faults.finish()


@app.command()
def segment(
    model: ModelFile,
    bundle: Annotated[Path, typer.Argument(help="A folder or zip of pages, or one file that holds them all.")],
    output: Table = None,
    in_order: InOrder = False,
) -> None:
    """Find where each deed starts in a bundle, and write its catalogue. The deeds to review come first."""
    _require()
    from notula.deeds.model_file import load_model
    from notula.deeds.results import CATALOGUE, ResultTable

    if output:
        check_output(output, [model, bundle])
    table = ResultTable(output, CATALOGUE)
    deeds = load_model(model).segment(bundle, table.excerpts_of(bundle))
    _put_result(output, table, table.catalogue(bundle, deeds, in_order=in_order), "deed")


@app.command()
def evaluate(
    labels: Labels,
    test: Annotated[Path | None, typer.Option(help="Test on the deeds of this table instead of by folds.")] = None,
    segments: Annotated[bool, typer.Option("--segment", help="Measure segmentation; needs --test.")] = False,
    checks: Annotated[int | None, typer.Option(help="Measure the error as so many tested deeds are checked.")] = None,
    round_size: Annotated[int, typer.Option("--round", help="Deeds checked before each new training.")] = 10,
    folds: Annotated[int, typer.Option(help="Folds of the cross-validation.")] = 5,
    repeats: Annotated[int, typer.Option(help="Repeats, each with other folds or page cuts.")] = 3,
    plot: Annotated[
        Path | None, typer.Option(help="Draw error against vocabulary size, or against --checks: .png, .svg or .pdf.")
    ] = None,
    plot_words: Annotated[
        list[int] | None, typer.Option(help="A vocabulary size to draw; repeat it. Default: 8, 16, ... 16384.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of text.")] = False,
    methods: Annotated[
        list[Method] | None, typer.Option("--method", help="The classifier; repeat it for more lines in the plot.")
    ] = None,
    words: Words = _DEFAULT.words,
    prune: Prune = _DEFAULT.prune,
    seed: Seed = _DEFAULT.seed,
    units: Annotated[list[int] | None, typer.Option(help="Perceptrons: units in a layer (256); repeat it too.")] = None,
    optimisers: Annotated[
        list[Optimiser] | None,
        typer.Option("--optimiser", "--optimizer", help="Perceptrons: the optimiser (sgd); repeat it too."),
    ] = None,
    rate: Rate = _DEFAULT.perceptron.rate,
    batch: Annotated[list[int] | None, typer.Option(help="Perceptrons: deeds in a batch (4); repeat it too.")] = None,
    epochs: Epochs = _DEFAULT.perceptron.epochs,
    file_column: FileColumn = "file",
    label_column: LabelColumn = "label",
    all_rows: AllRows = False,
) -> None:
    """Measure the error by repeated cross-validation, or on another bundle."""
    methods = methods or [_DEFAULT.method]
    _require(*methods)
    from notula.deeds import evaluation, report

    usual = _DEFAULT.perceptron
    choices = product(units or [usual.units], optimisers or [usual.optimiser], [rate], batch or [usual.batch], [epochs])
    variants = _variants(methods, [Perceptron(*choice) for choice in choices], Settings(methods[0], words, prune, seed))
    sizes = sorted({Settings(words=size).words for size in plot_words or evaluation.CURVE_SIZES})
    if (variants[1:] or plot_words) and (not plot or checks is not None):
        raise UsageError("several methods, settings or sizes are for --plot without --checks; evaluate one at a time")
    if segments and (plot or checks is not None or not test):
        raise UsageError("--segment needs --test, and goes with neither --plot nor --checks")
    if plot:
        check_target(plot)
        if plot.suffix.lower() not in report.PLOT_SUFFIXES:
            raise UsageError(f"{plot}: the name of a plot ends in .png, .svg or .pdf")
    deeds = _labelled(labels, file_column, label_column, all_rows)
    tested = _labelled([test], file_column, label_column, all_rows) if test else None
    if segments and tested:
        result = evaluation.evaluate_segmentation(deeds, tested, variants[0], repeats)
        print(json.dumps(result) if as_json else report.describe_segmentation(result))
        return
    experiment = evaluation.Experiment(deeds, tested, settings=variants[0], folds=folds, repeats=repeats, note=say)
    with progress_bar("Evaluating") as progress:
        result = experiment.run(progress=progress).summary()
        text = report.describe_classification(result)
        if checks is not None:
            result["checking"] = points = experiment.checking(checks, round_size, progress=progress)
            text += f"\n\n{report.describe_checking(points)}"
            if plot:
                report.plot_checking(points, plot)
        elif plot:
            result["curve"] = points = []
            for point in (point for settings in variants for point in experiment.curve(settings, sizes)):
                points.append(point)
                progress(len(points), len(variants) * len(sizes))
            text += f"\n\n{report.describe_curve(points)}"
            report.plot_curve(points, plot)
    print(json.dumps(result) if as_json else text)


def _variants(methods: list[Method], perceptrons: list[Perceptron], common: Settings) -> list[Settings]:
    """The settings for each line of a plot."""
    if perceptrons[1:] and set(methods) == {Method.LINEAR}:
        raise UsageError("units, batches and optimisers are those of the perceptrons; add --method mlp1")
    variants = (
        replace(common, method=method, perceptron=perceptron)
        for method in methods
        for perceptron in (perceptrons[:1] if method == Method.LINEAR else perceptrons)
    )
    return list(dict.fromkeys(variants))


@app.command("words")
def rank(
    labels: Labels,
    output: Table = None,
    words: Words = _DEFAULT.words,
    prune: Prune = _DEFAULT.prune,
    file_column: FileColumn = "file",
    label_column: LabelColumn = "label",
    all_rows: AllRows = False,
) -> None:
    """List the words that say most about a deed's type, with their information gain and Idf."""
    _require()
    deeds = _labelled(labels, file_column, label_column, all_rows)
    ranked = _ranked(labels, deeds, output, Settings(words=words, prune=prune))
    put_table(output, ranked.columns, ranked.iter_rows())


@app.command()
def tfidf(
    labels: Labels,
    output: Table = None,
    words: Words = _DEFAULT.words,
    prune: Prune = _DEFAULT.prune,
    file_column: FileColumn = "file",
    label_column: LabelColumn = "label",
    all_rows: AllRows = False,
) -> None:
    """Write the Tf-Idf matrix: a row for each deed, and a column for each word in the order of information gain."""
    _require()
    from notula.deeds.weights import tf_idf_rows

    deeds = _labelled(labels, file_column, label_column, all_rows)
    ranked = _ranked(labels, deeds, output, Settings(words=words, prune=prune))
    documents = [*deeds.documents, *deeds.unlabelled]
    types = [*deeds.labels.tolist(), *[""] * len(deeds.unlabelled)]
    rows = (
        [str(document), label, *(float(f"{value:.7g}") if value else 0 for value in values.tolist())]
        for document, label, values in zip(documents, types, tf_idf_rows(documents, ranked, prune=prune), strict=True)
    )
    put_table(output, ["file", "label", *ranked["word"]], rows)


def _ranked(tables: list[Path], deeds: "Labelled", output: Path | None, settings: Settings) -> "pl.DataFrame":
    from notula.deeds.weights import rank_words

    if output:
        check_output(output, _inputs(tables, deeds))
    return rank_words(deeds.documents, deeds.labels.tolist(), prune=settings.prune).head(settings.words)


@app.command()
def index(
    folder: Annotated[Path, typer.Argument(metavar="INDEX", help="The index: a folder that is made or extended.")],
    files: Annotated[
        list[Path] | None, typer.Argument(help="Files, folders and zips. Default: the files that the index has.")
    ] = None,
    prune: Prune = 0.0,
) -> None:
    """Build or extend a search index. Files that have not changed are passed over."""
    _require()
    from notula.deeds.index import refresh_index, update_index

    if prune and not files:
        raise UsageError("--prune needs the files that it is for")
    faults = Faults()
    with progress_bar("Indexing") as progress:
        if files:
            update = update_index(folder, files, prune=prune, on_error=faults, progress=progress, note=say)
        else:
            update = refresh_index(folder, on_error=faults, progress=progress)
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
    opened = Index(folder)
    hits, total, unplaced = opened.search(" ".join(query), threshold=threshold, limit=limit)
    rows: list[list[Cell]] = []
    for hit in hits:
        box: Sequence[Cell] = hit.box or [None] * 4
        rows.append([hit.file, hit.page, hit.probability, hit.words, *box, hit.line, hit.context])
    put_table(
        output, ["file", "page", "probability", "words", "left", "top", "right", "bottom", "line", "context"], rows
    )
    say(counted(total, "page") + f", of which the first {len(hits)}; --limit gives more" * (len(hits) < total))
    if unplaced:
        say(f"phrases were not sought on {counted(unplaced, 'page')} without word positions")
    if outdated := opened.outdated_pages:
        remedy = f"`notula deeds index {folder}` reads them anew"
        say(f"an earlier release read {counted(outdated, 'page')}, and mended fewer broken words; {remedy}")
