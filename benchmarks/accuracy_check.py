"""Read a fixed sample of real pages through the command, and fail if more bars are wrong than were recorded.

python benchmarks/accuracy_check.py             # needs the data in ../shared, and is skipped without it
python benchmarks/accuracy_check.py --record    # after a change that is meant to move the figures
"""

import argparse
import json
import math
import subprocess
import sys
import tempfile
from difflib import SequenceMatcher
from pathlib import Path

from notula.notation.musicxml_input import read_musicxml
from notula.training.compare import bar_contents

RECORD = Path(__file__).with_suffix(".json")  # by group, each page of the sample with its wrong bars
DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
# Processors round differently, which tips a few bars either way. A group may have this many more wrong bars.
TOLERATED_SHARE, TOLERATED_BARS = 0.06, 4
SECONDS_A_PAGE = 600  # so that a busy machine gives up no page


def wrong_bars(truth, reading):
    """Bars that are misread, missing or invented."""
    expected = bar_contents(read_musicxml(truth))
    found = bar_contents(read_musicxml(reading))
    right = sum(block.size for block in SequenceMatcher(None, expected, found, autojunk=False).get_matching_blocks())
    return max(len(expected), len(found)) - right


def measure(names, options):
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "notula", "read", *(DATA / name for name in names), "-o", folder]
        run = subprocess.run([*command, "--timeout", str(SECONDS_A_PAGE), *options], capture_output=True, text=True)
        if run.returncode:
            sys.exit(f"notula read failed:\n{run.stderr}")
        readings = {path.stem: path for path in Path(folder).rglob("*.musicxml")}
        truths = {name: (DATA / name).with_suffix(".musicxml") for name in names}
        return {name: wrong_bars(truth, readings[truth.stem]) for name, truth in truths.items()}


def has_fallen(group, recorded, found):
    before, now = sum(recorded.values()), sum(found[name] for name in recorded)
    slack = max(TOLERATED_BARS, math.ceil(TOLERATED_SHARE * before))
    print(f"{group}: {now} wrong bars; {before} are recorded, and up to {before + slack} pass")
    for name, count in recorded.items():
        if found[name] != count:
            print(f"  {name}: {count} -> {found[name]}")
    if now < before - slack:
        print("  better than recorded: run this with --record, so that the gain is guarded")
    return now > before + slack


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--record", action="store_true", help="take today's figures as the ones to keep")
    arguments, options = parser.parse_known_args()  # the rest go to notula read
    groups = json.loads(RECORD.read_text())
    names = [name for pages in groups.values() for name in pages]
    if missing := [name for name in names if not (DATA / name).is_file()]:
        print(f"accuracy check skipped: it needs the data in ../shared, and {DATA / missing[0]} is not there")
        return
    found = measure(names, options)
    fallen = [group for group, recorded in groups.items() if has_fallen(group, recorded, found)]
    if arguments.record:
        today = {group: {name: found[name] for name in pages} for group, pages in groups.items()}
        RECORD.write_text(json.dumps(today, indent=2) + "\n")
    elif fallen:
        sys.exit(f"accuracy has fallen on: {', '.join(fallen)}")


if __name__ == "__main__":
    main()
