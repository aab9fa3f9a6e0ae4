"""However wrong a reading is, its file must be sound."""

from pathlib import Path

import numpy as np
import pytest
from lxml import etree
from musicxml_checks import musescore_errors, schema_errors, uneven_bars

from notula.notation.musicxml_input import read_musicxml
from notula.training.synthesis.engraving.engrave import engrave
from notula.training.synthesis.extras.clutter import Clutter
from notula.training.synthesis.music.excerpts import excerpt
from notula.training.synthesis.music.mutate import Mutator
from notula.training.truth import read_outputs, true_output

EXAMPLE = Path(__file__).parents[2] / "examples/truth/song.musicxml"


def misread(source, seed):
    """A page of nonsense, seen by a detector that errs on a fifth of its symbols."""
    rng = np.random.default_rng(seed)
    passage = excerpt(read_musicxml(source), rng, notes=130)
    Mutator(rng).apply(passage)
    draft = engrave(etree.tostring(passage, encoding="unicode"), rng, most=1)[0]
    Clutter(draft, rng).add()
    output = true_output(draft.finish())
    output.symbols = [d for d in output.symbols if rng.random() > 0.04]
    for detection in output.symbols:
        if rng.random() < 0.2:
            detection.probability = rng.uniform(0.2, 1)
            for name in rng.choice(list(detection.legend.spans)[2:], 4):
                detection.spread(name)[:] = rng.dirichlet([0.3] * len(detection.spread(name)))
    return read_outputs([output])


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("misread")
    for seed in range(25):
        misread(EXAMPLE, seed).write(folder / f"{seed}.musicxml")
    return sorted(folder.iterdir())


def test_every_voice_fills_its_bar(files):
    assert {path.name: bars for path in files if (bars := uneven_bars(path))} == {}


def test_files_pass_the_schema(files, shared):
    assert schema_errors(files, shared) == {}


def test_musescore_finds_no_corruption(files):
    assert musescore_errors(files) == {}
