"""An 8-bit copy of an exported detector, for reading: its convolutions run well over twice as fast."""

import logging
import tempfile
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnxruntime.quantization import CalibrationDataReader, QuantType, quantize_static

from notula.files import replacing
from notula.training.export import halve
from notula.training.sources.windows import Sampler

_BACKBONE = ("/fine", "/middle", "/coarse", "/to_")  # the heads stay in floating point
_SAMPLES = 96  # windows from which the range of each layer is measured


class _Images(CalibrationDataReader):
    def __init__(self, sampler: Sampler) -> None:
        rng = np.random.default_rng(0)
        self.images = ({"image": sampler.sample(rng)["image"]} for _ in range(_SAMPLES))

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.images, None)


def _fold(source: Path, target: Path) -> None:
    """Fold the batch norms into the convolutions, which onnxruntime does as it loads a model."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(target)
    onnxruntime.InferenceSession(source, options, ["CPUExecutionProvider"])


def quantise(source: Path, target: Path, sampler: Sampler) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folded, result = Path(scratch, "folded.onnx"), Path(scratch, "result.onnx")
        _fold(source, folded)
        logging.disable(logging.WARNING)  # it advises the folding that was just done
        quantize_static(
            folded,
            result,
            _Images(sampler),
            per_channel=True,
            reduce_range=True,  # 7-bit weights cannot overflow on processors without VNNI
            activation_type=QuantType.QUInt8,
            nodes_to_exclude=[
                node.name for node in onnx.load(folded).graph.node if not node.name.startswith(_BACKBONE)
            ],
            extra_options={"CalibMovingAverage": True, "CalibMovingAverageConstant": 0.05},
        )
        logging.disable(logging.NOTSET)
        model = onnx.load(result)
    halve(model.graph)
    # Folding notes every operator set that this runtime knows, which an older one would refuse.
    for opset in [opset for opset in model.opset_import if opset.domain]:
        model.opset_import.remove(opset)
    with replacing(target) as file:
        file.write(model.SerializeToString())
