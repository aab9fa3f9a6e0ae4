"""OMR-NED of the stages after detection, given the synthesiser's true symbols for scores that training never saw.

python benchmarks/true_symbols.py SCORES OUT && notula evaluate OUT/truth OUT/readings
"""

import sys
from pathlib import Path

import numpy as np
from lxml import etree

from notula.notation.musicxml_input import read_musicxml
from notula.training.sources.scores import MUSICXML, find_scores
from notula.training.synthesis.engraving.engrave import engrave
from notula.training.synthesis.music.excerpts import excerpt
from notula.training.truth import read_outputs, true_output


def main(scores, out):
    rng = np.random.default_rng(2027)
    for path in (path for path in find_scores(scores, held_out=True) if path.suffix in MUSICXML):
        music = etree.tostring(excerpt(read_musicxml(path), rng, notes=400), encoding="unicode")
        truth, reading = (out / side / path.parent.name / path.name for side in ("truth", "readings"))
        for file in (truth, reading):
            file.parent.mkdir(parents=True, exist_ok=True)
        truth.write_text(music, encoding="utf-8")
        read_outputs([true_output(draft.finish()) for draft in engrave(music, rng)]).write(reading)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:3]))
