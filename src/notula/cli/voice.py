"""`notula voice`"""

import sys
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from notula.cli.common import counted, progress_bar, require, say
from notula.errors import InputError, UsageError

if TYPE_CHECKING:
    from notula.tables import Cell
    from notula.voice.corpus import Corpus

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)

# What recorders and phones write, videos included. AMR and CAF cannot be read, but must be named.
_SUFFIXES = {
    *(".wav", ".wave", ".flac", ".aif", ".aiff", ".aifc", ".au", ".caf", ".mp3", ".aac", ".m4a", ".ogg", ".oga"),
    *(".opus", ".weba", ".wma", ".amr", ".awb", ".3gp", ".3ga", ".3gpp", ".3g2", ".mp4", ".m4v", ".mov", ".qta"),
    *(".webm", ".mka", ".mkv"),
}
# What lies beside recordings and is plainly none.
_COMPANIONS = {".csv", ".tsv", ".xlsx", ".txt", ".md", ".json", ".html", ".pdf", ".textgrid", ".ini", ".db"}
_MOST_NAMED = 10

Recordings = Annotated[list[Path], typer.Argument(help="Recordings (WAV, FLAC, M4A, MP3, Opus...), or folders.")]
Labels = Annotated[Path, typer.Argument(help="A table with the columns file, label and optionally speaker, age, sex.")]
Table = Annotated[Path | None, typer.Option("--output", "-o", help="A .csv or .xlsx file. [default: print CSV]")]
Criterion = Annotated[
    Literal["mle", "mmi", "mce", "mdm", "mahalanobis", "auc"] | None,
    typer.Option(case_sensitive=False, help="What the screener's HMMs are trained for. [default: mdm; mmi for words]"),
]
Topology = Annotated[
    Literal["auto", "ergodic", "left-to-right"],
    typer.Option(help="Auto takes ergodic for held vowels and left-to-right for words."),
]
States = Annotated[int | None, typer.Option(min=1, max=64, help="States in each HMM. [default: to suit the data]")]
Gaussians = Annotated[int | None, typer.Option(min=1, max=64, help="Gaussians a state. [default: to suit the data]")]
Seed = Annotated[int, typer.Option(min=0, max=2**32 - 1, help="For everything that is drawn at random.")]


@app.callback()
def _voice() -> None:
    """Measure voice recordings and screen them. This is for research, and is not a diagnosis."""


@app.command()
def features(
    files: Recordings,
    output: Table = None,
    summary: Annotated[bool, typer.Option("--summary", help="One row for each recording, not for each frame.")] = False,
    pitch_range: Annotated[
        tuple[float, float] | None,
        typer.Option(metavar="LOW HIGH", help="For --summary, in Hz. [default: 75 600, wider if the voice needs it]"),
    ] = None,
) -> None:
    """HNR, NNE, GNE, energy and MFCC for each 40 ms frame; with --summary, CPPS, jitter, shimmer and voice breaks."""
    _require()
    import numpy as np

    from notula.voice import audio
    from notula.voice.clinical.contour import PitchRange
    from notula.voice.features import NAMES, analyse
    from notula.voice.summary import COLUMNS, cautions, summarise

    if pitch_range:
        PitchRange(*pitch_range)  # a bad one is refused before any file is read
        if not summary:
            raise UsageError("--pitch-range goes with --summary")

    def rows(path: Path) -> list[list["Cell"]]:
        sound = audio.read(path)
        if summary:
            measures = summarise(sound, pitch_range)
            values = np.array([list(measures.values())])
            for caution in cautions(measures):
                say(f"notula: {path}: {caution}")
        else:
            frames = analyse(sound)
            values = np.column_stack([frames.times, frames.values])
        return [[str(path), *row] for row in (values.round(5) + 0.0).tolist()]  # adding turns -0.0 into 0.0

    _tabulate(files, output, ["file", *COLUMNS] if summary else ["file", "time", *NAMES], rows)


@app.command()
def train(
    labels: Labels,
    output: Annotated[Path, typer.Option("--output", "-o", help="The model file to write.")],
    criterion: Criterion = None,
    states: States = None,
    gaussians: Gaussians = None,
    topology: Topology = "auto",
    hmm_only: Annotated[bool, typer.Option("--hmm-only", help="Leave out jitter, shimmer and the like.")] = False,
    seed: Seed = 0,
) -> None:
    """Train a screener on labelled recordings. It uses the sound alone."""
    _require()
    from notula.voice import training

    corpus = _read_corpus(labels, output)
    with progress_bar("Training") as progress:
        settings = training.Settings(criterion, states, gaussians, topology, hmm_only, seed)
        screener = training.train(corpus, settings, progress)
    screener.save(output)
    speakers = counted(len(set(corpus.speakers)), "speaker")
    say(f"{output}: trained on {len(corpus.recordings)} recordings of {speakers}, compared at {corpus.rates[0]} Hz")
    say(f"classes: {', '.join(f'{label} ({count})' for label, count in sorted(corpus.sizes.items()))}")
    raise typer.Exit(int(bool(corpus.problems)))


@app.command()
def score(
    model: Annotated[Path, typer.Argument(help="A model made by notula voice train.")],
    files: Recordings,
    output: Table = None,
) -> None:
    """Give each recording a label and the probability of each class, or the reason why it has none."""
    _require()
    from notula.voice.screener import Screener

    screener = Screener.load(model)
    if not screener.recipe.get("copies"):
        say(f"notula: {model}: an older model, which takes noise and compression for hoarseness; train it again")

    def rows(path: Path) -> list[list["Cell"]]:
        chances = screener.score(path)
        return [[str(path), max(chances, key=chances.__getitem__), *(float(f"{p:.8g}") for p in chances.values()), ""]]

    columns = ["file", "label", *(f"p_{name}" for name in screener.classes), "reason"]
    _tabulate(files, output, columns, rows, others=[model])


@app.command()
def evaluate(
    labels: Labels,
    output: Annotated[Path, typer.Option("--output", "-o", help="The HTML report to write.")],
    splits: Annotated[int, typer.Option(min=1, max=100, help="How many random 70/30 splits of the speakers.")] = 11,
    split_table: Annotated[
        Path | None, typer.Option(help="Given splits instead: the columns speaker, split0, split1... of train or test.")
    ] = None,
    positive: Annotated[str | None, typer.Option(help="The class to detect. [default: the one not healthy]")] = None,
    miss_cost: Annotated[float, typer.Option(min=1e-3, max=1e3, help="Of a miss, where a false alarm costs 1.")] = 1,
    grid: Annotated[bool, typer.Option(help="Make the table of states by Gaussians, the slowest part.")] = True,
    criterion: Criterion = None,
    states: States = None,
    gaussians: Gaussians = None,
    topology: Topology = "auto",
    seed: Seed = 0,
) -> None:
    """Compare the training criteria on splits by speaker, and write a report."""
    _require("matplotlib")
    from notula.voice import evaluation, report
    from notula.voice.labels import positive_class
    from notula.voice.splits import random_splits, read_splits
    from notula.voice.training import Settings

    if output.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{output}: the report's name ends in .html")
    corpus = _read_corpus(labels, output)
    detected, guessed = positive_class(corpus.classes, positive)
    if guessed and detected is not None:
        say(f'notula: taking "{corpus.classes[detected]}" as the class to detect, by the alphabet; --positive sets it')
    with progress_bar("Evaluating") as progress:
        outcome = evaluation.evaluate(
            corpus,
            read_splits(split_table, corpus) if split_table else random_splits(corpus, splits, seed),
            Settings(criterion, states, gaussians, topology, seed=seed),
            architectures=list(product(evaluation.STATES, evaluation.GAUSSIANS)) if grid else [],
            positive=positive,
            miss_cost=miss_cost,
            progress=progress,
        )
    report.write_report(outcome, output)
    for name, *cells in report.system_rows(outcome):
        print(name.ljust(12) + "".join(cell.replace("±", "sd").rjust(16) for cell in cells))
    if detected is not None:
        name = "".join(filter(str.isprintable, corpus.classes[detected]))
        name = name.encode(sys.stdout.encoding, "backslashreplace").decode(sys.stdout.encoding)
        print(f'The positive class is "{name}": sensitivity is the share of it that is found.')
    raise typer.Exit(int(bool(corpus.problems)))


def _require(*modules: str) -> None:
    require("voice", "avioflow", "numba", "rapidfuzz", "scipy", "sklearn", "soxr", *modules)


def _read_corpus(labels: Path, output: Path) -> "Corpus":
    from notula.tables import check_target
    from notula.voice.corpus import read_corpus

    check_target(output, [labels])
    if output.suffix.lower() in {*_SUFFIXES, ".csv", ".xlsx"}:
        raise UsageError(f"{output}: that is the name of a recording or a table; try {output.stem}.json")
    with progress_bar("Measuring") as progress:
        corpus = read_corpus(labels, progress)
    check_target(output, (recording.path for recording in corpus.recordings))
    for problem in corpus.problems:
        say(f"notula: {problem}; left out")
    return corpus


def _tabulate(
    files: list[Path],
    output: Path | None,
    columns: list[str],
    rows_of: Callable[[Path], list[list["Cell"]]],
    others: Sequence[Path] = (),
) -> None:
    """Write the rows of each recording. One that fails is reported, and has a row too if there is a reason column."""
    from notula.tables import as_csv, check_output, write_table

    paths = [path for given in files for path in _recordings(given)]
    if output:
        check_output(output, [*paths, *others])
    failed, with_reasons = [], columns[-1] == "reason"

    def rows() -> Iterator[list["Cell"]]:
        with progress_bar("Measuring") as progress:
            for done, path in enumerate(paths, 1):
                try:
                    yield from rows_of(path)
                except InputError as error:
                    say(f"notula: {error}")
                    failed.append(path)
                    if with_reasons:
                        yield [str(path), *[None] * (len(columns) - 2), error.cause]
                progress(done, len(paths))
        if len(failed) == len(paths) and not (with_reasons and any(map(Path.is_file, paths))):
            raise typer.Exit(1)  # an earlier table is worth more than one without results

    if output:
        write_table(output, columns, rows())
    else:
        sys.stdout.buffer.write(as_csv(columns, rows()).encode())
    raise typer.Exit(int(bool(failed)))


def _recordings(given: Path) -> list[Path]:
    """A folder without recordings stands for itself, and is reported when its turn comes."""
    inside = sorted(given.rglob("*")) if given.is_dir() else []
    files = [path for path in inside if not path.name.startswith(".") and not path.is_dir()]
    others = [path for path in files if path.suffix.lower() not in _SUFFIXES | _COMPANIONS]
    if others:
        names = ", ".join(str(path.relative_to(given)) for path in others[:_MOST_NAMED])
        more = f" and {len(others) - _MOST_NAMED} more" if len(others) > _MOST_NAMED else ""
        say(f"notula: {given}: skipped {names}{more}, not named like a recording; give one by name to try it")
    return [path for path in files if path.suffix.lower() in _SUFFIXES] or [given]
