"""An evaluation as one HTML page that needs no other file."""

from base64 import b64encode
from collections.abc import Callable, Iterable, Sequence
from html import escape
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from notula.files import replacing
from notula.hmm.criteria import CRITERIA
from notula.voice import charts
from notula.voice.evaluation import DEFAULT, DEMOGRAPHICS, Evaluation, Result, interval

_HEAD = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Voice screening evaluation</title>
<style>
body { font: 16px/1.5 system-ui, sans-serif; max-width: 56rem; margin: 2rem auto; padding: 0 1rem; color: #222 }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25rem .8rem; border-bottom: 1px solid #ddd; text-align: right }
tr > :first-child { text-align: left }
img { max-width: 100% }
</style>
<h1>Voice screening evaluation</h1>"""


def write_report(evaluation: Evaluation, path: Path) -> None:
    parts = [_HEAD, *_data(evaluation), *_systems(evaluation), *_architectures(evaluation)]
    parts += _figure("ROC curves", "On the test speakers, averaged over the splits.", charts.roc_curves, evaluation)
    parts += _figure("Score histograms", "The test recordings of all splits.", charts.histograms, evaluation)
    parts += _figure(
        "Learning curves",
        "Means over the splits, up to the step at which the first of them stopped. Distances are between "
        "log-likelihood ratios per frame. The held-out speakers are part of the training side.",
        charts.learning_curves,
        evaluation,
    )
    with replacing(path) as file:
        file.write("\n".join([*parts, "</html>\n"]).encode(errors="replace"))


def system_rows(evaluation: Evaluation) -> list[list[str]]:
    """The table of systems, its header first."""
    rows = [["System", "AUC", "95% interval", "Accuracy %", "Sensitivity %", "Specificity %"]]
    for name, result in evaluation.systems.items():
        low, high = interval(result.resampled)
        percentages = (_spread(100 * column, 1) for column in np.array(result.rates).T)
        rows.append([charts.title(name), _spread(result.aucs, 3), f"{low:.3f} to {high:.3f}", *percentages])
    return rows


def _data(evaluation: Evaluation) -> list[str]:
    corpus = evaluation.corpus
    counts = corpus.sizes
    classes = ", ".join(f"{label}: {counts[label]}" for label in corpus.classes)
    text = (
        f"{corpus.table.name} has {len(corpus.recordings)} recordings ({classes}) of {len(set(corpus.speakers))} "
        f"speakers, compared at {corpus.rates[0]} Hz. Figures are means ± standard deviations over "
        f"{len(evaluation.splits)} splits by speaker. Intervals come from a bootstrap over speakers."
    )
    if not all(recording.row["speaker"] for recording in corpus.recordings):
        text += " A recording with no speaker given counts as a speaker of its own."
    return [_paragraph(text), *(_paragraph(f"Left out: {problem}") for problem in corpus.problems)]


def _systems(evaluation: Evaluation) -> list[str]:
    if evaluation.positive is None:
        rule = (
            "The likeliest class is chosen. AUC, sensitivity and specificity are means of each class against the rest."
        )
    else:
        rule = (
            f'The positive class is "{evaluation.corpus.classes[evaluation.positive]}". The threshold is the one of '
            f"least cost on the training side, where a miss costs {evaluation.miss_cost:g} and a false alarm 1."
        )
    rule += " Default is what notula voice train makes; a row named for a criterion is the HMM alone."
    systems = evaluation.systems
    pairs = [("mdm", name) for name in CRITERIA if name != "mdm"] + [(DEFAULT, DEMOGRAPHICS)]
    rows = [["Comparison", "AUC difference", "95% interval", "Verdict"]]
    rows += [_comparison(one, other, systems) for one, other in pairs if one in systems and other in systems]
    parts = ["<h2>Criteria compared</h2>", _paragraph(rule), _table(system_rows(evaluation))]
    if DEMOGRAPHICS in systems:
        parts.append(_paragraph("Age and sex use no sound. If they do well, a system may be hearing age and sex too."))
    return [*parts, "<h2>Differences</h2>", _table(rows)]


def _comparison(one: str, other: str, systems: dict[str, Result]) -> list[str]:
    low, high = interval(systems[one].resampled - systems[other].resampled)
    verdict = "better" if low > 0 else "worse" if high < 0 else "no clear difference"
    name = f"{charts.title(one)} against {charts.title(other)}"
    return [name, f"{systems[one].auc - systems[other].auc:+.3f}", f"{low:+.3f} to {high:+.3f}", verdict]


def _architectures(evaluation: Evaluation) -> list[str]:
    if not (results := evaluation.architectures):
        return []
    cells = {shape: _spread([100 * rates.accuracy for rates in result.rates], 1) for shape, result in results.items()}
    states, gaussians = (sorted(set(sizes)) for sizes in zip(*results, strict=True))
    rows = [["Gaussians", *(f"{count} states" for count in states)]]
    rows += [[str(mixtures), *(cells.get((count, mixtures), "") for count in states)] for mixtures in gaussians]
    return ["<h2>States by Gaussians</h2>", _paragraph("Accuracy in percent of the HMM alone, by MLE."), _table(rows)]


def _spread(values: Iterable[float], digits: int) -> str:
    array = np.array(list(values))
    return f"{array.mean():.{digits}f}" + (f" ± {array.std(ddof=1):.{digits}f}" if len(array) > 1 else "")


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _table(rows: Sequence[Sequence[str]]) -> str:
    tags = ["th"] + ["td"] * (len(rows) - 1)
    lines = ("".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) for tag, row in zip(tags, rows, strict=True))
    return "<table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>"


def _figure(heading: str, text: str, draw: Callable[[Figure, Evaluation], None], evaluation: Evaluation) -> list[str]:
    source = "data:image/svg+xml;base64," + b64encode(charts.as_svg(draw, evaluation)).decode()
    return [f"<h2>{heading}</h2>", _paragraph(text), f'<img alt="{heading}" src="{source}">']
