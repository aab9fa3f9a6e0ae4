import numpy as np
import pytest
from engraved import PIANO, TUNE, kern

from notula.staves.dataset import Recipe, make_dataset
from notula.staves.parts import single_staves
from notula.staves.pictures import print_lines
from notula.staves.scores import open_score

CHORALE = kern(
    PIANO + "*M3/4,*M3/4;=1,=1",
    "2C,4e 4g;.,4f 4a;4D,4f# 4b;=2,=2;2.E 2.G,8ccL;.,8bJ;.,2g;=3,=3;4F,4a 4cc;4r,4r;4G,4b 4dd;=4,=4;2.C,2.e 2.cc;==,==",
)


@pytest.fixture(scope="session")
def scores(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mes partitions é")
    (folder / "tune.krn").write_text(TUNE)
    (folder / "chorale.krn").write_text(CHORALE)
    (folder / "étude 1.krn").write_text(kern("=1;4A;4c#;2e;=2;4.d;8c#;2B;==", opening="*clefF4;*k[f#c#];*M4/4"))
    return folder


@pytest.fixture(scope="session")
def dataset(scores, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sets") / "données 1"
    make_dataset([scores], folder, Recipe(), workers=1)
    return folder


@pytest.fixture
def printed(tmp_path):
    """The lines of each staff of a score in kern."""

    def engrave(music, marks=False):
        (tmp_path / "score.krn").write_text(music)
        staves = single_staves(open_score(tmp_path / "score.krn"), marks=marks)
        return [list(print_lines(mei, np.random.default_rng(0))) for mei in staves]

    return engrave
