"""A network as an ONNX file that describes itself, and from which training can go on."""

import json
import warnings
from copy import deepcopy
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from google.protobuf.message import DecodeError
from onnx import helper, numpy_helper

from notula.errors import InputError
from notula.files import replacing
from notula.reader.recognise.networks import MODEL_CARD

_HALF = ".half"


def write_onnx(
    model: torch.nn.Module, path: Path, card: dict[str, Any], source: str, shape: tuple[int, int], outputs: list[str]
) -> None:
    """Export a network whose input, named `source`, is one grey image of any size."""
    trace(model, path, card, {source: (torch.rand(1, 1, *shape), {2: "height", 3: "width"})}, outputs)


def trace(
    model: torch.nn.Module,
    path: Path,
    card: dict[str, Any],
    inputs: dict[str, tuple[torch.Tensor, dict[int, str]]],
    outputs: list[str],
) -> None:
    """Export any network, given an example of each input and the names of the axes that may vary."""
    model = deepcopy(model).cpu().to(memory_format=torch.contiguous_format).eval()  # type: ignore[call-overload]
    buffer = BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracing exporter is deprecated, but it alone keeps our names
        torch.onnx.export(
            model,
            tuple(example for example, _ in inputs.values()),
            buffer,  # type: ignore[arg-type]
            dynamo=False,
            do_constant_folding=False,  # would fold the batch norms away; onnxruntime does that on loading
            input_names=list(inputs),
            output_names=outputs,
            dynamic_axes={name: axes for name, (_, axes) in inputs.items()},
            opset_version=17,
        )
    proto = onnx.load_from_string(buffer.getvalue())
    halve(proto.graph)
    helper.set_model_props(proto, {"notula": json.dumps(MODEL_CARD.stamp({"licence": "Apache-2.0", **card}))})
    for node in proto.graph.node:
        node.doc_string = ""  # source paths of the exporting machine
    with replacing(path) as file:
        file.write(proto.SerializeToString())


def halve(graph: onnx.GraphProto) -> None:
    """Store the large weights in 16 bits. They are widened again, once, when the model is loaded."""
    for tensor in graph.initializer:
        name, values = tensor.name, numpy_helper.to_array(tensor)
        if values.dtype == np.float32 and values.ndim > 1:
            tensor.CopyFrom(numpy_helper.from_array(values.astype(np.float16), name + _HALF))
            graph.node.insert(0, helper.make_node("Cast", [name + _HALF], [name], to=onnx.TensorProto.FLOAT))


def read_model(path: Path) -> tuple[onnx.ModelProto, dict[str, Any]]:
    """An exported model and its card."""
    try:
        proto = onnx.load(path, "protobuf", load_external_data=False)
        card = json.loads({entry.key: entry.value for entry in proto.metadata_props}["notula"])
    except (DecodeError, KeyError):
        raise InputError(path, "not a Notula model") from None
    MODEL_CARD.check(path, card)
    return proto, card


def restore(model: torch.nn.Module, path: Path) -> dict[str, Any]:
    """Load an exported model's weights, and return its recipe."""
    proto, card = read_model(path)
    weights = {t.name.removesuffix(_HALF): torch.tensor(numpy_helper.to_array(t)) for t in proto.graph.initializer}
    for node in proto.graph.node:
        if node.op_type == "Identity" and node.input[0] in weights:  # equal tensors are stored once
            weights[node.output[0]] = weights[node.input[0]]
    state = model.state_dict()
    if any(own.ndim and name not in weights for name, own in state.items()):
        raise InputError(path, "training cannot go on from this model; give the floating-point one")
    model.load_state_dict({name: weights[name] if own.ndim else own for name, own in state.items()})
    return dict(card["recipe"])
