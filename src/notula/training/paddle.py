"""Make PaddleOCR's text recogniser smaller and quicker, by doing its matrix products in 8 bits.

    python -m notula.training.paddle PP-OCRv6_rec_small.onnx OUT.onnx

Most of its time goes to 1-by-1 convolutions, which are such products if the channels come last. The range of each
input is measured as it is read, so no sample of text is needed and no script is favoured.
"""

import logging
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic

from notula.files import replacing

_SMALLEST_MATRIX = 15_000  # weights; a smaller product gains less than its conversions cost


def _simplify(source: Path, target: Path) -> None:
    """Fold batch norms and biases into the convolutions."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target)
    onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"])


def _is_a_large_product(node: onnx.NodeProto, weights: dict[str, onnx.TensorProto]) -> bool:
    if node.op_type != "Conv" or len(node.input) < 3 or node.input[1] not in weights:
        return False
    outputs, inputs, *kernel = weights[node.input[1]].dims
    steps = [step for own in node.attribute if own.name == "strides" for step in own.ints]
    return kernel == [1, 1] and set(steps) <= {1} and outputs * inputs > _SMALLEST_MATRIX


def _as_products(graph: onnx.GraphProto) -> None:
    """onnxruntime later removes the transposes between two products that follow one another."""
    weights, nodes = {tensor.name: tensor for tensor in graph.initializer}, []
    for node in graph.node:
        if not _is_a_large_product(node, weights):
            nodes.append(node)
            continue
        (source, matrix, bias), name = node.input, node.output[0]
        values = numpy_helper.to_array(weights[matrix])[:, :, 0, 0]
        weights[matrix].CopyFrom(numpy_helper.from_array(np.ascontiguousarray(values.T), matrix))
        nodes += [
            helper.make_node("Transpose", [source], [f"{name}.input"], perm=(0, 2, 3, 1)),
            helper.make_node("MatMul", [f"{name}.input", matrix], [f"{name}.product"], f"{name}.matmul"),
            helper.make_node("Add", [f"{name}.product", bias], [f"{name}.sum"]),
            helper.make_node("Transpose", [f"{name}.sum"], [name], perm=(0, 3, 1, 2)),
        ]
    del graph.node[:], graph.value_info[:]
    graph.node.extend(nodes)


def convert(source: Path, target: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch, "work.onnx")
        _simplify(source, work)
        model = onnx.load(work)
        _as_products(model.graph)
        logging.disable(logging.WARNING)  # it advises the simplifying that was just done
        # 7-bit weights cannot overflow on processors without VNNI.
        quantize_dynamic(model, work, op_types_to_quantize=["MatMul"], per_channel=True, reduce_range=True)
        logging.disable(logging.NOTSET)
        model = onnx.load(work)
    for opset in [opset for opset in model.opset_import if opset.domain]:  # which an older runtime would refuse
        model.opset_import.remove(opset)
    with replacing(target) as file:
        file.write(model.SerializeToString())


if __name__ == "__main__":
    convert(*map(Path, sys.argv[1:3]))
