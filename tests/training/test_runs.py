import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import notula
from notula.reader.recognise.detector import TRAINABLE, Detector
from notula.training.calibrate import fit

torch = pytest.importorskip("torch")
EXAMPLES = Path(__file__).parents[2] / "examples"


def test_training_goes_from_scores_to_a_model_and_resumes(notula_command, tmp_path):
    (tmp_path / "scores").mkdir()
    shutil.copy(EXAMPLES / "truth/song.musicxml", tmp_path / "scores")
    (tmp_path / "scores/broken.musicxml").write_text("<score-partwise>" + " " * 50_000)
    steps = [Detector(TRAINABLE).card["recipe"]["steps"]]
    for _ in range(2):
        run = notula_command(
            "train", "scores", "-o", "run", "--sheets", 6, "--minutes", 0.02, "--batch", 2, "--rate", 1e-5
        )
        assert run.returncode == 0, run.stderr
        steps.append(Detector(tmp_path / "run/printed.onnx").card["recipe"]["steps"])
    assert steps[0] < steps[1] < steps[2]
    assert len(notula.read(EXAMPLES / "song.pdf", model=tmp_path / "run/printed-int8.onnx").bars) == 17


def test_the_shipped_model_and_its_torch_twin_agree():
    from notula.training.detector import network, weights

    model = network.DetectorNetwork().eval()
    weights.start_from(model, TRAINABLE)
    image = np.random.default_rng(0).random((1, 1, 96, 160), np.float32)
    with torch.no_grad():
        expected = model(torch.from_numpy(image))[3].numpy()[0]
    found = Detector(TRAINABLE)(image[0, 0])
    assert np.allclose(found.maps["staff"], expected[0], atol=1e-2)
    assert np.allclose(found.staff_size, expected[-1], atol=1e-2)


def test_the_chord_model_learns_and_exports(tmp_path):
    from notula.reader.recognise.networks import open_session
    from notula.reader.recognise.text.chord_names import ALPHABET
    from notula.training import chord_model

    chord_model.train(tmp_path / "chords.onnx", seconds=0.5)
    chances = open_session(tmp_path / "chords.onnx").run(None, {"strip": np.zeros((1, 1, 40, 200), np.float32)})[0]
    assert chances.shape == (1, 50, len(ALPHABET))


def test_calibration_recovers_known_odds():
    rng = np.random.default_rng(0)
    values = rng.normal(size=5000)
    wrong = rng.random(5000) < 1 / (1 + np.exp(2 - 1.5 * values))
    weights = fit([({"pitch": value}, not bad) for value, bad in zip(values, wrong, strict=True)])
    assert (weights["bias"], weights["pitch"]) == pytest.approx((-2, 1.5), abs=0.15)
    assert json.dumps(weights)


def test_reading_handwriting_needs_nothing_of_training():
    code = "import sys, notula.graphs.pages.reading; sys.exit('notula.training' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
