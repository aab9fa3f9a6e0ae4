"""How well old prints are read, where there is no truth: by the bars that do not add up as they were seen.

python benchmarks/plates.py FOLDER [--held-out] [--model FILE] [--graphs OUT]

FOLDER has a subfolder of pages for each edition. --held-out takes only the eight that training leaves out.
"""

import argparse
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import notula
from notula.batch.inputs import readable_files

HELD_OUT = (
    *("beethoven-andante-ditson", "chopin-collected-bh", "cumming-strathspeys", "flesch-urstudien"),
    *("liszt-consolation-1924", "rachmaninoff-op23", "schumann-jugend-bh", "shanty-book"),
)


def counts_of(score):
    return Counter(
        pages=1,
        bars=len(score.bars),
        astray=sum(bool(bar.measures.get("misfit") or bar.measures.get("changed")) for bar in score.bars),
        flagged=len(score.doubtful_bars),
        handwriting=sum(warning.kind == "handwriting" for warning in score.warnings),
    )


def main(arguments):
    counts, seconds = {}, {}
    for path in readable_files(arguments.folder):
        if arguments.held_out and path.parent.name not in HELD_OUT:
            continue
        began, name = time.process_time(), f"{path.parent.name}-{path.stem}"
        with suppress(notula.InputError):
            score = notula.read(path, model=arguments.model)
            seconds[name] = time.process_time() - began
            for group in ("all", *(["held out", path.parent.name] if path.parent.name in HELD_OUT else [])):
                counts.setdefault(group, Counter()).update(counts_of(score))
            if arguments.graphs:
                score.write(arguments.graphs / f"{name}.json")
    for group, own in counts.items():
        print(
            f"{group:26} {own['pages']:4} pages, {own['bars']:5} bars: {own['astray']:4} do not add up as seen,"
            f" {own['flagged']:4} are flagged; {own['handwriting']} pages are taken for handwriting"
        )
    print("slowest:", ", ".join(f"{name} {own:.1f} s" for name, own in Counter(seconds).most_common(4)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--graphs", type=Path)
    main(parser.parse_args())
