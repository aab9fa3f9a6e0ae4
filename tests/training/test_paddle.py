"""The 8-bit copy of a text recogniser."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from notula.reader.recognise.networks import open_session
from notula.training.paddle import convert

CHANNELS = 160


def test_a_converted_network_is_smaller_and_answers_alike(tmp_path):
    rng = np.random.default_rng(0)
    shapes = {"matrix": (CHANNELS, CHANNELS, 1, 1), "bias": (CHANNELS,)}
    weights = [numpy_helper.from_array(rng.normal(size=own).astype("float32"), name) for name, own in shapes.items()]
    ends = [[helper.make_tensor_value_info(name, TensorProto.FLOAT, (1, CHANNELS, 3, 5))] for name in "xy"]
    graph = helper.make_graph([helper.make_node("Conv", ["x", *shapes], ["y"])], "one layer", *ends, weights)
    source, target = tmp_path / "source.onnx", tmp_path / "target.onnx"
    onnx.save(helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8), source)
    convert(source, target)

    image = rng.normal(size=(1, CHANNELS, 3, 5)).astype("float32")
    before, after = (open_session(path).run(None, {"x": image})[0] for path in (source, target))
    assert np.abs(after - before).mean() < 0.03 * np.abs(before).mean()
    assert target.stat().st_size < 0.4 * source.stat().st_size
