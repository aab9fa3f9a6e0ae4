"""Speed and accuracy of staff transcription. docs/staves.md holds the results.

    python benchmarks/staff.py speed
    python benchmarks/staff.py accuracy TEST_SET [MODEL...]
    python benchmarks/staff.py dense FOLDER SCORE...

`speed` runs each command, and the same work from Python, on 2 and on 20 copies of the example song.
`accuracy` scores the page reader and each model on a data set's test split, through the commands.
`dense` copies MusicXML scores into a folder with their bars joined in threes, since few real staves are hard ones.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from lxml import etree
from reader import NOTULA, measure

from notula.notation.musicxml_input import read_musicxml
from notula.staves.labels import load_examples

ROOT = Path(__file__).parents[1]
MODEL = ROOT / "models/staff-transformer.safetensors"
STAFF = [*NOTULA, "staff"]
PRELUDE = """
import sys
from pathlib import Path
from notula.staves.labels import load_examples
a, b, c = map(Path, [*sys.argv[1:], "", ""][:3])
"""
PYTHON = {
    "dataset": "from notula.staves.dataset import make_dataset; make_dataset([a], b)",
    "reader": "from notula.staves.transcription import *; list(transcribe(find_images([a])))",
    "network": "from notula.staves.transcription import *; list(transcribe(find_images([a]), b))",
    "evaluate": "from notula.staves.metrics import evaluate; evaluate(load_examples(a), load_examples(b))",
    "convert": "from notula.staves.conversion import to_musicxml; to_musicxml(a, b)",
    "train": "from notula.staves.training import *\n"
    "Run(load_examples(a), b, RunPlan()).train(Settings(steps=int(c.name), batch=6), print)",
}


def speed(scratch):
    for copies in 2, 20:
        (scores := scratch / f"scores{copies}").mkdir()
        for number in range(copies):
            shutil.copy(ROOT / "examples/truth/song.musicxml", scores / f"song{number}.musicxml")
        data, read, spare = (scratch / f"{copies}-{name}" for name in ("data", "read.tsv", "spare"))
        runs = {
            "dataset": (["dataset", scores, "-o", data], [scores, spare / "data"]),
            "reader": (["transcribe", data, "-o", read], [data]),
            "network": (["transcribe", data, "-o", read, "--model", MODEL], [data, MODEL]),
            "evaluate": (["evaluate", data, read], [data, read]),
            "convert": (["convert", read, "-o", spare / "xml"], [read, spare / "xml2"]),
            "train": (["train", data, "-o", spare / "run", "--steps", 2 * copies], [data, spare / "run2", 2 * copies]),
        }
        for name, (command, arguments) in runs.items():
            measure(f"{name}, {copies} scores, command", 0, [*STAFF, *command])
            measure(f"{name}, {copies} scores, Python", 0, [sys.executable, "-c", PRELUDE + PYTHON[name], *arguments])
        print(f"({len(load_examples(data))} staves, and {2 * copies} steps of training)")


def accuracy(scratch, data, *models):
    for model in None, *models:
        print(f"\n{model or 'The page reader'}", flush=True)
        table = scratch / "read.tsv"
        options = ["--model", model] if model else []
        subprocess.run([*STAFF, "transcribe", data, "--split", "test", "-o", table, *options], check=False)
        subprocess.run([*STAFF, "evaluate", data, table, "--split", "test"], check=True)


def dense(_, folder, *scores):
    Path(folder).mkdir()
    for path in map(Path, scores):
        score = read_musicxml(path)
        etree.strip_elements(score, "barline", "print", "measure-style", "time")
        joined = []
        for bars in zip(*(part.findall("measure") for part in score.iter("part")), strict=True):
            # Verovio misplaces signs and whole-bar rests inside a bar, so such bars stay as they are.
            plain = not any(bar.xpath("attributes | note[not(type)] | note/rest[@measure]") for bar in bars)
            joined = [*joined[: len(joined) % 3], bars] if plain else []
            for first, bar in zip(joined[0], bars, strict=True) if len(joined) > 1 else ():
                for move in "backup", "forward":  # or else the upper staff's notes count as the lower's, crossing
                    etree.SubElement(etree.SubElement(first, move), "duration").text = "1"
                first.extend(bar)
                bar.getparent().remove(bar)
        (Path(folder) / f"{path.stem}.musicxml").write_bytes(etree.tostring(score))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        {"speed": speed, "accuracy": accuracy, "dense": dense}[sys.argv[1]](Path(temporary), *sys.argv[2:])
