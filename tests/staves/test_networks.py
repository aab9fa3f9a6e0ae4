from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from engraved import kern
from PIL import Image
from torch.nn import functional as F

from notula.errors import InputError, UsageError
from notula.staves import ctc
from notula.staves.alphabet import TRAITS, UNSAID, Alphabet
from notula.staves.encodings import write
from notula.staves.images import open_image
from notula.staves.inference import read_files
from notula.staves.labels import load_examples
from notula.staves.metrics import Errors
from notula.staves.model_file import load_model, save_model
from notula.staves.network import PRESETS, Shape, StaffNetwork
from notula.staves.samples import batches
from notula.staves.strips import SPACE, cut, find_frame
from notula.staves.training import Run, RunPlan
from notula.training.loop import RunSettings

KEPT = Path(__file__).parents[2] / "models" / "staff-transformer.safetensors"
TINY = {"width": 16, "heads": 2, "encoders": 1, "decoders": 1}


def steps(count):
    return RunSettings(batch=2, steps=count, cores=1)


@pytest.mark.parametrize("seed", range(5))
def test_the_sum_over_columns_is_ctc_over_the_cells(seed):
    generator = torch.Generator().manual_seed(seed)
    columns, height, length = 7, 4, 6
    presence = torch.randn(1, columns, height, generator=generator)
    rows = torch.randint(height, (1, length), generator=generator)
    # For torch, each row has a class of its own, which no other row can give.
    logits = torch.cat([torch.zeros(1, columns, height, 1), presence[..., None] - 1e4 * (1 - torch.eye(height))], 3)
    expected = F.ctc_loss(
        logits.flatten(0, 2).log_softmax(1), rows[0] + 1, [columns * height], [length], reduction="sum"
    )
    sums = ctc.forward_sums(presence[0].T[rows], rows)
    assert -ctc.likelihood(sums, torch.tensor([length]), presence).item() == pytest.approx(expected.item(), rel=1e-4)
    cells = ctc.align(sums, rows, torch.tensor([length])) * height + rows
    assert (cells.diff() > 0).all()


def test_a_symbol_between_two_columns_is_read_once():
    chances = torch.tensor([0.01, 0.45, 0.4, 0.01, 0.6, 0.55, 0.01, 0.9, 0.9, 0.01, 0.3])
    assert ctc.best_cells(chances.logit()[None, :, None]).flatten().nonzero().flatten().tolist() == [1, 4, 7, 8]


def test_staff_lines_fall_on_their_rows(dataset):
    pixels = np.asarray(Image.open(load_examples(dataset)[0].image).rotate(1, Image.BICUBIC, True, fillcolor=255))
    frame = find_frame(pixels)
    profile = np.median(cut(pixels, frame, 8, frame.columns), 1).reshape(-1, SPACE // 2).sum(1)
    assert sorted(7 - np.argsort(-profile)[:5]) == [-4, -2, 0, 2, 4]


def test_cached_decoding_agrees_with_the_whole_label_at_once():
    torch.manual_seed(0)
    network = StaffNetwork(Shape(**TINY), Alphabet("advance", ["barline ", "note half"])).eval()
    decoder, before = network.decoder, torch.tensor([[-1, 3, 20, 21, 90]])
    with torch.no_grad():
        seen, inputs = network.cells(torch.rand(1, 1, 64, 64), network.context), torch.randn(1, 5, 16)
        whole, caches = decoder._think(inputs, before, seen, decoder._caches(seen)), decoder._caches(seen)
        one_by_one = [decoder._think(inputs[:, [i]], before[:, [i]], seen, caches) for i in range(5)]
    assert torch.allclose(torch.cat(one_by_one, 1), whole, atol=1e-5)


def test_presets_are_valid_and_odd_widths_are_not():
    assert Shape(**PRESETS["512_8h_6e_6d"]) == Shape("transformer", 512, 8, 6, 6) and len(PRESETS) == 5
    with pytest.raises(UsageError, match="multiple"):
        Shape(width=100, heads=8)


@pytest.mark.parametrize("kind", ["crnn", "transformer"])
def test_a_run_learns_and_goes_on(dataset, tmp_path, kind):
    examples = [replace(example, split="train") for example in load_examples(dataset)]
    examples = sorted(examples, key=lambda example: len(example.tokens))[:2]
    run = Run(examples, tmp_path, RunPlan({"kind": kind, **TINY}, augment=False))
    batch = {
        key: torch.from_numpy(v) for key, v in next(batches(run.samples, 2, False, np.random.default_rng())).items()
    }
    before = sum(run.network.losses(batch).values()).item()
    run.train(replace(steps(8), rate=0.03), print)
    again = Run(examples, tmp_path, RunPlan())
    assert again.network.shape == run.network.shape
    assert sum(again.network.losses(batch).values()).item() < 0.8 * before
    again.train(steps(1), print)
    assert [point["steps"] for point in load_model(tmp_path)[1]][-2:] == [8, 9]
    assert (tmp_path / "curves.png").exists() and (tmp_path / "curves.tsv").read_text().startswith("steps\t")
    with pytest.raises(UsageError, match="another network"):
        Run(examples, tmp_path, RunPlan({"width": 32}))


def test_faults_are_found_before_training(dataset, tmp_path):
    good = replace(load_examples(dataset)[0], split="train")
    Image.fromarray(open_image(good.image)[:, :30]).save(tmp_path / "narrow.png")
    for cause, bad in {
        'line 2: unknown token "note-X"': replace(good, tokens=good.tokens + " + note-X"),
        "does not exist": replace(good, image=tmp_path / "gone.png"),
        "too narrow": replace(good, image=tmp_path / "narrow.png"),
        "no tokens": replace(good, tokens=""),
    }.items():
        with pytest.raises(InputError, match=cause):
            Run([good, bad], tmp_path / "run", RunPlan())
    assert not (tmp_path / "run").exists()


def test_the_kept_transformer_reads_whatever_else_is_in_the_batch(dataset):
    examples, network, errors = load_examples(dataset), load_model(KEPT)[0], Errors()
    readings = list(read_files(network, [example.image for example in examples]))
    for example, reading in zip(examples, readings, strict=True):
        errors.add(example.tokens, reading)
    assert errors.rates()["SER"] < 3
    assert list(read_files(network, [examples[1].image])) == [readings[1]]


def test_the_kept_transformer_reads_the_pitches_under_a_soprano_clef(printed, tmp_path):
    music = kern("=1;4g;8b-;8cc;=2;4.dd;8b-;=3;4ee-;4cc;=4;4b-;4r;==", opening="*clefC1;*k[b-e-];*M2/4")
    line = printed(music)[0][0]
    Image.fromarray(line.image(128, np.random.default_rng(1), edges=False, worn=False)).save(tmp_path / "a.png")
    readings = read_files(load_model(KEPT)[0], [tmp_path / "a.png"], encoding="semantic")
    assert list(readings) == [write(line.line, "semantic")]


def test_fine_tuning_keeps_what_was_learnt_and_adds_new_tokens(dataset, tmp_path):
    example = replace(load_examples(dataset)[0], split="train")
    run = Run([example, replace(example, tokens="clef-G2 + timeSignature-37/16")], tmp_path, RunPlan(start=KEPT))
    assert run.network.alphabet.names[-1] == "timeSignature 37/16"
    assert list(read_files(run.network.eval(), [example.image])) == list(
        read_files(load_model(KEPT)[0], [example.image])
    )


def test_advance_and_semantic_labels_train_one_network_and_only_the_latter_teach_ties(dataset, tmp_path):
    advance = replace(load_examples(dataset)[0], split="train")
    tied = "clef-G2 multirest-12 barline note-C4_half tie note-C4_half_fermata"
    run = Run(
        [replace(advance, tokens=tied, file=tmp_path / "a.semantic"), advance], tmp_path, RunPlan(TINY, freeze=True)
    )
    alphabet, (said, unsaid) = run.network.alphabet, (sample.label for sample in run.samples)
    assert (unsaid[:, -2:] == UNSAID).all() and said[:, -2:].sum() == 2
    assert alphabet.decode(said.tolist(), "semantic") == tied
    assert alphabet.decode(said.tolist()).endswith("multirest-12 + barline + note-C4_half + note-C4_half")

    batch = next(batches(run.samples[1:], 1, False, np.random.default_rng()))
    sum(run.network.losses({key: torch.from_numpy(value) for key, value in batch.items()}).values()).backward()
    pulls = run.network.cells.fields.traits.bias.grad.split(TRAITS)
    assert pulls[0].any() and not pulls[-1].any() and not pulls[-2].any()
    assert all(weight.grad is None for weight in run.network.cells.trunk.parameters())


def test_other_files_are_not_taken_for_models(tmp_path):
    save_model(StaffNetwork(Shape(**TINY), Alphabet("advance", ["barline "])), path := tmp_path / "m.safetensors", [])
    whole = path.read_bytes()
    for content, cause in (whole[:5000], "not a Notula"), (whole.replace(b'version\\": 2', b'version\\": 3'), "newer"):
        path.write_bytes(content)
        with pytest.raises(InputError, match=cause):
            load_model(path)
