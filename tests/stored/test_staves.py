"""Version 1 of staff data sets, staff networks and note-group graphs, as the first release wrote them."""

import csv
import json
import lzma
from pathlib import Path

import pytest

from notula.staves.labels import encoding_of, load_examples

STORED = Path(__file__).parent / "v1"
DATASET = STORED / "staff-dataset"


@pytest.fixture
def network_file(tmp_path):
    """Its weights repeat, so that it packs into a few kilobytes. It reads nothing sensible."""
    pytest.importorskip("torch")
    path = tmp_path / "stored.safetensors"
    path.write_bytes(lzma.decompress((STORED / "staff-network.safetensors.xz").read_bytes()))
    return path


def test_a_data_set_opens_whole():
    with (DATASET / "labels.tsv").open(encoding="utf-8-sig", newline="") as file:
        rows = [(row["image"], row["tokens"], row["split"]) for row in csv.DictReader(file, delimiter="\t")]
    examples = load_examples(DATASET)
    assert len(rows) == 4
    assert [(example.name, example.tokens, example.split) for example in examples] == rows
    assert encoding_of(examples) == "advance"
    for example in examples:
        assert example.image.is_file()
        assert len(example.line("advance")) == example.tokens.count("+") + 1


def test_a_network_opens_whole_and_computes_what_it_did(network_file):
    import torch

    from notula.staves.model_file import load_model

    network, curve = load_model(network_file)
    assert curve == [{"steps": 2, "seconds": 11, "loss": 15.8996}]
    assert network.alphabet.names[:3] == ["clef G2", "keySignature FM", "timeSignature 4/4"]
    assert len(network.alphabet.names) == 10

    label = network.alphabet.encode("clef-G2 + note-A4_quarter note-C5_quarter + barline", "advance")
    stripes = (torch.arange(64 * 128).reshape(1, 1, 64, 128) % 7 / 7).float()
    losses = network.losses(
        {"image": stripes, "labels": torch.tensor(label[None]).long(), "lengths": torch.tensor([4])}
    )
    released = {"ctc": 431.4427, "pointing": 90.9359, "naming": 124.3234}
    assert {name: loss.item() for name, loss in losses.items()} == pytest.approx(released, rel=1e-3)


def test_training_goes_on_from_a_stored_network_and_data_set(notula_command, network_file):
    options = ["--start", network_file, "--steps", 1, "--batch", 1, "--workers", 1]
    run = notula_command("staff", "train", DATASET, "-o", "run", *options)
    assert run.returncode == 0, run.stderr


def test_a_note_group_is_still_written_as_it_was(notula_command):
    def fields(record):
        """Probabilities belong to the model, not to the format."""
        record = record | {"image": Path(record["image"]).name, "agreement": type(record["agreement"])}
        for item in *record["nodes"], *record["edges"]:
            item["probability"] = 0 <= item["probability"] <= 1
        return record

    stored = json.loads((STORED / "note-group.graph.json").read_text())
    run = notula_command("graph", "predict", STORED / "note-group.png")
    assert fields(json.loads(run.stdout)) == fields(stored)
