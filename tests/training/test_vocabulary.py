"""Growing the vocabulary loses nothing: not weights, not cached sheets, and not the use of an older model."""

import numpy as np
import pytest
from engraved import TUNE, page, sheets

from notula.errors import InputError
from notula.notation.vocabulary import PRINTED, SPACE, Vocabulary
from notula.reader.recognise import detector
from notula.training.sources.windows import Sampler
from notula.training.synthesis.sheet import Sheet

torch = pytest.importorskip("torch")

from notula.training.detector import losses, weights  # noqa: E402
from notula.training.detector.network import DetectorNetwork  # noqa: E402

# Something new at the front of each list, which moves every index.
GROWN = Vocabulary(
    groups={"stamps": ("stamp",), **PRINTED.groups, "sign": ("smudge", *PRINTED.groups["sign"])},
    attributes={
        "kind": ("nothing", "stamp", "smudge", *PRINTED.attributes["kind"][1:]),
        "colour": ("black", "red"),
        **{name: ("other", *labels) for name, labels in PRINTED.attributes.items() if name != "kind"},
    },
    vectors=("shadow", *PRINTED.vectors),
    maps=("fold", *PRINTED.maps),
)


def by_name(sheet):
    words = sheet.vocabulary
    symbols = [
        {name: labels[i] for (name, labels), i in zip(words.attributes.items(), row, strict=True) if i >= 0}
        | {name: end.tolist() for name, end in zip(words.vectors, ends, strict=True) if np.isfinite(end).all()}
        for row, ends in zip(sheet.labels, sheet.vectors, strict=True)
    ]
    return symbols, [words.maps[int(i)] for i in (*sheet.traces[:, 4], *sheet.text_boxes[:, 5]) if i >= 0]


def answers(network):
    """Every output for one picture and one cell, by the name of its row."""
    image = torch.rand(1, 1, 64, 64, generator=torch.Generator().manual_seed(0))
    features, dense = network.eval().features(image)
    cell = torch.tensor([[0, list(network.vocabulary.groups).index("bar"), 5, 7]])
    outputs = {"dense": dense[0, :, 5, 7], "output": network.describe(features, cell)[0]}
    names = network.row_names()
    return {name: x for layer, row in outputs.items() for name, x in zip(names[layer], row.tolist(), strict=True)}


def some_ink():
    grey = page(TUNE, space=SPACE)[:256, :512]
    return 1 - grey[: len(grey) // 16 * 16].astype(np.float32) / 255


def assert_kept(old, new):
    before, after = answers(old), answers(new)
    assert len(after) > len(before)
    assert {name: after[name] for name in before} == pytest.approx(before, abs=1e-4)


def test_a_cached_sheet_keeps_its_meaning(tmp_path):
    sheet = sheets(TUNE)[0]
    sheet.save(tmp_path / "sheet.npz")
    grown = Sheet.load(tmp_path / "sheet.npz", GROWN)
    assert by_name(grown) == by_name(sheet)
    assert (grown.unlabelled_groups, grown.unlabelled_maps) == ({"stamps"}, {"fold"})


def test_a_damaged_sheet_is_named(tmp_path):
    (tmp_path / "sheet.npz").write_bytes(b"PK\x03\x04 cut short")
    with pytest.raises(InputError, match="delete it"):
        Sheet.load(tmp_path / "sheet.npz")


def test_an_older_sheet_teaches_nothing_about_newer_groups_and_maps():
    wider = PRINTED.extended(GROWN)
    network, sampler = DetectorNetwork(wider), Sampler([sheets(TUNE)[0].translated(wider)])
    batch = next(sampler.batches(2, np.random.default_rng(0)))
    sum(losses.losses(network, {key: torch.as_tensor(array) for key, array in batch.items()}).values()).backward()
    pulls = dict(zip(network.row_names()["dense"], network.dense.bias.grad.tolist(), strict=True))
    assert {name for name, pull in pulls.items() if pull == 0} == {("heat", "stamps"), ("map", "fold")}


def test_an_exported_model_keeps_all_that_it_learnt(tmp_path):
    old, new = DetectorNetwork(), DetectorNetwork(GROWN)
    weights.export(old.half().float(), tmp_path / "old.onnx", {"steps": 7}, {"task": detector.PRINT})
    assert weights.start_from(new, tmp_path / "old.onnx") == {"steps": 7}
    assert_kept(old, new)


def test_a_checkpoint_keeps_all_that_it_learnt(tmp_path):
    old, new = DetectorNetwork(), DetectorNetwork(GROWN)
    weights.save_progress(old, tmp_path / "checkpoint", {"steps": 7}, detector.PRINT)
    assert weights.resume(new, tmp_path / "checkpoint", detector.PRINT) == {"steps": 7}
    assert_kept(old, new)
    with pytest.raises(InputError, match="not a checkpoint"):
        weights.resume(new, tmp_path / "checkpoint", "handwritten-symbols")


def test_a_grown_model_sees_what_it_saw_before_until_it_is_trained(tmp_path):
    grown = DetectorNetwork(PRINTED.extended(GROWN))
    weights.export(
        grown, tmp_path / "new.onnx", weights.start_from(grown, detector.TRAINABLE), {"task": detector.PRINT}
    )
    before, after = (
        detector.Detector(path)(some_ink()).symbols for path in (detector.TRAINABLE, tmp_path / "new.onnx")
    )
    sure = [[s for s in symbols if s.probability > 0.7] for symbols in (before, after)]
    assert len(sure[0]) > 10
    for old, new in zip(*sure, strict=True):
        assert [new.best(name) for name in PRINTED.attributes] == [old.best(name) for name in PRINTED.attributes]


def test_an_older_model_reads_as_before_and_gives_new_things_no_chance(monkeypatch):
    ink = some_ink()
    before = detector.Detector(detector.SHIPPED)(ink)
    monkeypatch.setattr(detector, "PRINTED", GROWN)
    after = detector.Detector(detector.SHIPPED)(ink)
    assert len(before.symbols) > 10
    for old, new in zip(before.symbols, after.symbols, strict=True):
        assert (new.kind, new.area, new.best("step")) == (old.kind, old.area, old.best("step"))
        assert new.chance("kind", new.kind) == old.chance("kind", old.kind)
        assert new.chance("kind", "stamp", "smudge") == new.chance("colour", "red") == new.chance("size", "other") == 0
        assert (new.best("colour"), new.place("shadow")) == ("black", (new.x, new.y))
    assert np.array_equal(after.maps["staff"], before.maps["staff"])
    assert after.widened("fold").max() == 0
