"""Time every feature, on small inputs and larger ones.

    python benchmarks/speed.py [--pages FOLDER] [--muscima FOLDER] [--deeds FOLDER] [--voice FOLDER]

Handwriting, deeds and voice are timed only if their data is given; each script says what its folder holds.
"""

import argparse
import subprocess
import sys
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
for name in ("pages", "muscima", "deeds", "voice"):
    parser.add_argument(f"--{name}")
data = parser.parse_args()
runs = [
    ["reader.py", "--long", *filter(None, [data.pages])],
    ["serve.py", "load"],
    ["serve.py", "correct"],
    ["staff.py", "speed"],
    ["note_groups.py"],
    ["hmm.py"],
    *([["graphs.py", data.muscima]] if data.muscima else []),
    *([["deeds.py", data.deeds, "speed"]] if data.deeds else []),
    *([["voice.py", data.voice, "speed"]] if data.voice else []),
]
for script, *arguments in runs:
    print(f"\n== {script} {' '.join(arguments)}", flush=True)
    subprocess.run([sys.executable, Path(__file__).with_name(script), *arguments], check=True)
