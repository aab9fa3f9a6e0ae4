"""`notula evaluate`"""

import json
from pathlib import Path
from typing import Annotated

import typer

from notula.cli.common import progress_bar, require, say


def evaluate(
    truth: Annotated[Path, typer.Argument(help="A MusicXML file, or a folder of them.")],
    readings: Annotated[Path, typer.Argument(help="The file to score, or a folder of files with the same names.")],
    each: Annotated[bool, typer.Option("--each", help="Also give a row for each file.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")] = False,
) -> None:
    """Score readings against the truth by OMR-NED, in percent; lower is better."""
    require("evaluate", "musicdiff")
    from notula import evaluation

    pairs = evaluation.pair_up(truth, readings)
    results = []
    with progress_bar("Comparing") as progress:
        for result in evaluation.compare_all(pairs):
            if result.problem:
                say(f"{result.truth}: {result.problem}; counted as entirely wrong")
            results.append(result)
            progress(len(results), len(pairs))
    rows = evaluation.table(results, truth, each=each)
    if as_json:
        print(json.dumps(rows, indent=1))
        return
    width = max(map(len, rows)) + 2
    print(" " * width + "".join(f"{column:>8}" for column in rows["total"]))
    for name, row in rows.items():
        print(name.ljust(width) + "".join(f"{value:>8}" for value in row.values()))
