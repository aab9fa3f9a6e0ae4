"""What OMR-NED does not show on labelled scans: lyric syllables, and how well the doubtful bars hold the wrong ones.

python benchmarks/scans.py FOLDER    # each image has a .musicxml of the same name beside it
"""

import sys
from collections import Counter
from pathlib import Path

import numpy as np

import notula
from notula.batch.inputs import readable_files
from notula.notation.musicxml_input import read_musicxml
from notula.training.compare import as_xml, right_bars, timed_elements


def syllables(root):
    """Each syllable's bar, beat, verse and letters. Editions differ in punctuation, so that is left out."""
    return Counter(
        (bar, onset, lyric.get("number", "1"), "".join(filter(str.isalpha, lyric.findtext("text", ""))))
        for bar, onset, _, note in timed_elements(root, "note")
        for lyric in note.iter("lyric")
    )


def main(folder):
    lyrics, bars = {}, []
    for image in readable_files(folder):
        truth, score = read_musicxml(image.with_suffix(".musicxml")), notula.read(image)
        printed, found = syllables(truth), syllables(as_xml(score))
        counts = {"printed": printed.total(), "read": found.total(), "right": (printed & found).total()}
        lyrics.setdefault(image.parent.name, Counter()).update(counts)
        bars += [
            (bar.probability, bool(bar.doubts), right)
            for bar, right in zip(score.bars, right_bars(truth, score), strict=True)
        ]
        if "-v" in sys.argv and printed != found:
            print(
                image.stem,
                *(" ".join(f"{key[3]}@{key[0]}" for key in side) for side in (printed - found, found - printed)),
                sep="\n  ",
            )
    for name, counts in lyrics.items():
        if counts["printed"] or counts["read"]:
            print(f"{name}: {counts['right'] / max(counts['printed'], 1):.1%} of syllables right", dict(counts))
    probability, flagged, right = map(np.array, zip(*bars, strict=True))
    print(f"{len(bars)} bars, {1 - right.mean():.1%} wrong")
    print(f"flagged: {flagged.mean():.1%} of bars, holding {flagged[~right].mean():.1%} of the wrong ones")
    for low, high in ((0, 0.5), (0.5, 0.8), (0.8, 0.95), (0.95, 0.99), (0.99, 1.01)):
        if (own := (low <= probability) & (probability < high)).any():
            print(f"{own.sum():5} bars given {probability[own].mean():.3f} on average: {right[own].mean():.3f} right")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
