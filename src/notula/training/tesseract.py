"""Convert one of Tesseract's fast recognisers to ONNX, with its weights unchanged.

    python -m notula.training.tesseract Cyrillic.traineddata src/notula/models/tesseract/cyrillic.onnx

The result is used as PaddleOCR's is. Its first output is for no character, its last for a blank, and the labels of
the others are listed in its metadata. Only the network is kept, and not the word lists.
"""

import struct
import sys
import unicodedata
from io import BytesIO
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

_NETWORK, _CHARACTERS, _CODES = 17, 21, 22  # places in the file's table of contents
_HAS_LEARNING_RATES = 64  # a flag of a layer that holds others
_HOLDERS = ("Series", "RTLReversed", "XYTranspose")
_EXPECTED = ["Tanh", "SummLSTM", "LSTM", "LSTM", "LSTM", "Softmax"]
_ONNX_GATES = (1, 3, 2, 0)  # Tesseract stores cell, input, forget, output; ONNX wants input, output, forget, cell
_UNUSED = "\N{REPLACEMENT CHARACTER}"
_KERNEL = 3  # the side of the convolution, and of the pooling


class _Matrix(NamedTuple):
    """A row for each output, which ends with its bias."""

    integers: np.ndarray
    scales: np.ndarray


class _Layer(NamedTuple):
    kind: str
    matrices: list[_Matrix]


class _Stream(BytesIO):
    def take(self, layout: str) -> tuple[Any, ...]:
        return struct.unpack(f"<{layout}", self.read(struct.calcsize(f"<{layout}")))

    def counted(self, code: str) -> tuple[Any, ...]:
        return self.take(f"{self.take('I')[0]}{code}")

    def matrix(self) -> _Matrix:
        _mode, rows, columns, _filler = self.take("Biib")
        integers = np.frombuffer(self.read(rows * columns), np.int8).reshape(rows, columns)
        return _Matrix(integers, np.array(self.counted("d"), np.float32))

    def layers(self) -> list[_Layer]:
        """Those with weights, in order."""
        self.take("b")
        kind = self.counted("s")[0].decode()
        _training, _backprop, flags, *_sizes = self.take("bbiiii")
        self.counted("s")  # its name
        if kind in _HOLDERS:
            inner = [layer for _ in range(self.take("I")[0]) for layer in self.layers()]
            if flags & _HAS_LEARNING_RATES:
                self.counted("f")
            return inner
        self.take({"Input": "5i", "Convolve": "2i", "Maxpool": "2i", "LSTM": "i", "SummLSTM": "i"}.get(kind, ""))
        count = 4 if "LSTM" in kind else int(kind in _EXPECTED)
        return [_Layer(kind, [self.matrix() for _ in range(count)])] if count else []


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, value: Any) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"c{len(self.constants)}"))
        return self.constants[-1].name

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        self.nodes.append(helper.make_node(operator, inputs, [f"n{len(self.nodes)}"], **attributes))
        return self.nodes[-1].output[0]

    def weights(self, integers: np.ndarray, scales: np.ndarray) -> str:
        """They stay at one byte each in the file."""
        return self.add("Mul", self.add("Cast", self.constant(integers), to=TensorProto.FLOAT), self.constant(scales))

    def lstm(self, steps: str, layer: _Layer, direction: str = "forward") -> str:
        integers = np.vstack([layer.matrices[gate].integers for gate in _ONNX_GATES])[None]
        scales = np.concatenate([layer.matrices[gate].scales for gate in _ONNX_GATES])[None]
        size = len(layer.matrices[0].scales)
        of_input = self.weights(integers[..., : -size - 1], scales[..., None])
        of_state = self.weights(integers[..., -size - 1 : -1], scales[..., None])
        bias = self.constant(np.hstack([integers[..., -1] * scales, np.zeros_like(scales)]))
        states = self.add("LSTM", steps, of_input, of_state, bias, hidden_size=size, direction=direction)
        return self.add("Squeeze", states, self.constant([1]))


def convert(traineddata: bytes) -> onnx.ModelProto:
    starts = _Stream(traineddata).counted("q")
    network = _Stream(traineddata[starts[_NETWORK] :])
    layers = network.layers()
    if [layer.kind for layer in layers] != _EXPECTED:
        raise ValueError("not one of Tesseract's fast recognisers")
    network.counted("s")  # its description
    *_, nothing = network.take("4i")
    labels = _labels(traineddata[starts[_CHARACTERS] : starts[_CODES]], _Stream(traineddata[starts[_CODES] :]))
    blank = 0
    others = [code for code in range(len(layers[-1].matrices[0].scales)) if code not in (nothing, blank)]
    model = _model(layers, [nothing, *others, blank])
    helper.set_model_props(model, {"character": "\n".join(labels.get(code, _UNUSED) for code in others)})
    return model


def _labels(listing: bytes, codes: _Stream) -> dict[int, str]:
    """A Korean syllable is three outputs in a row, of which the last may stand for no consonant."""
    labels: dict[int, str] = {}
    lines = listing.decode().split("\n")[1:]
    for line in lines[: codes.take("I")[0]]:
        character = line.split(" ")[0]
        codes.take("b")
        own = codes.counted("i")
        if len(own) == 1 and len(character) == 1:
            labels.setdefault(own[0], character)
        elif len(character) == 1 and unicodedata.name(character, "").startswith("HANGUL SYLLABLE"):
            labels |= dict(zip(own, [*unicodedata.normalize("NFD", character), ""], strict=False))
    return labels


def _model(layers: list[_Layer], outputs: list[int]) -> onnx.ModelProto:
    graph = _Graph()
    (first,), (last,) = layers[0].matrices, layers[-1].matrices
    kernels = (first.integers[:, :-1] * first.scales[:, None]).reshape(-1, 1, _KERNEL, _KERNEL).swapaxes(2, 3)
    padded = graph.add("Pad", "x", graph.constant([0, 0, 1, 1] * 2), mode="edge")
    image = graph.add("Conv", padded, graph.constant(kernels), graph.constant(first.integers[:, -1] * first.scales))
    image = graph.add("MaxPool", graph.add("Tanh", image), kernel_shape=[_KERNEL] * 2, strides=[_KERNEL] * 2)

    # The first LSTM runs down each column, and only its last state goes on. The others run along the line.
    rows = graph.add("Transpose", graph.add("Squeeze", image, graph.constant([0])), perm=[1, 2, 0])
    steps = graph.add("Gather", graph.lstm(rows, layers[1]), graph.constant(-1))
    steps = graph.add("Unsqueeze", steps, graph.constant([1]))
    for layer, direction in zip(layers[2:5], ("forward", "reverse", "forward"), strict=True):
        steps = graph.lstm(steps, layer, direction)

    integers, scales = last.integers[outputs], last.scales[outputs]
    logits = graph.add("MatMul", graph.add("Transpose", steps, perm=[1, 0, 2]), graph.weights(integers.T[:-1], scales))
    chances = graph.add("Softmax", graph.add("Add", logits, graph.constant(integers[:, -1] * scales)))
    strip = helper.make_tensor_value_info("x", TensorProto.FLOAT, [1, 1, "height", "width"])
    result = helper.make_tensor_value_info(chances, TensorProto.FLOAT, [1, "frames", len(outputs)])
    whole = helper.make_graph(graph.nodes, "tesseract", [strip], [result], graph.constants)
    return helper.make_model(whole, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)


if __name__ == "__main__":
    Path(sys.argv[2]).write_bytes(convert(Path(sys.argv[1]).read_bytes()).SerializeToString())
