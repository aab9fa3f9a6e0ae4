"""A run folder of the first release, whose sheets and checkpoint hold bare indices."""

from collections import Counter
from pathlib import Path

import pytest

from notula.graphs.pages import reading
from notula.graphs.pages.vocabulary import HANDWRITTEN
from notula.notation.vocabulary import PRINTED, Vocabulary
from notula.reader.recognise.detector import PRINT
from notula.training.synthesis.sheet import Sheet
from notula.training.unnamed import unnamed_layouts

STORED = Path(__file__).parent / "v1" / "training"


def test_a_sheet_opens_whole():
    sheet = Sheet.load(STORED / "sheet.npz")
    kinds, values = (PRINTED.attributes[name] for name in ("kind", "value_up"))
    counts = Counter(kinds[i] for i in sheet.labels[:, 0])
    assert [counts[kind] for kind in ("head", "rest", "dot", "sharp", "flat", "final_barline")] == [46, 2, 2, 1, 1, 1]
    rests = sheet.labels[sheet.of_kind("rest"), list(PRINTED.attributes).index("value_up")]
    assert [values[i] for i in rests] == ["quarter", "quarter"]
    assert {PRINTED.maps[int(i)] for i in sheet.traces[:, 4]} == {"staff", "beam"}


@pytest.mark.parametrize(("task", "vocabulary"), [(PRINT, PRINTED), (reading.TASK, HANDWRITTEN)])
def test_a_checkpoint_opens_whole(tmp_path, task, vocabulary):
    """A real one has 10 MB, so this one is written here, by the function that wrote them."""
    torch = pytest.importorskip("torch")
    from notula.training.detector.network import DetectorNetwork
    from notula.training.detector.weights import resume
    from notula.training.loop import save_checkpoint

    old, new = DetectorNetwork(Vocabulary.from_card(unnamed_layouts()[task])), DetectorNetwork(vocabulary)
    save_checkpoint(old, tmp_path / "checkpoint.safetensors", {"steps": 7})
    assert resume(new, tmp_path / "checkpoint.safetensors", task) == {"steps": 7}
    for layer, names in old.row_names().items():
        rows = [new.row_names()[layer].index(name) for name in names]
        assert torch.equal(getattr(new, layer).weight[rows], getattr(old, layer).weight)
