"""A training run in its folder."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from notula.errors import NotulaError, UsageError
from notula.reader.recognise.detector import TRAINABLE
from notula.staves.alphabet import Alphabet
from notula.staves.curves import write_curves
from notula.staves.encodings import MONOPHONIC, Encoding, is_agnostic
from notula.staves.images import open_image
from notula.staves.inference import read_strips, strip_of
from notula.staves.labels import Example, encodings_by_file
from notula.staves.metrics import Errors
from notula.staves.model_file import MODEL, load_model, save_model
from notula.staves.network import OUTER, Shape, StaffNetwork
from notula.staves.samples import Sample, batches, encode, framed
from notula.training.detector.network import DetectorNetwork
from notula.training.detector.weights import start_from
from notula.training.loop import RunSettings, fit

CHECKPOINT = "checkpoint.safetensors"
_MOST_VALIDATED = 200  # staves, each time that the run reports


@dataclass
class RunPlan:
    shape: dict[str, Any] = field(default_factory=dict)  # the fields of Shape that were asked for
    start: Path | None = None
    from_scratch: bool = False
    augment: bool = True
    seed: int = 0
    freeze: bool = False  # leave the convolutional features as they are


class Run:
    """Making one checks every label and image, and writes nothing."""

    def __init__(
        self, examples: list[Example], folder: Path, plan: RunPlan, progress: Callable[[int, int], None] | None = None
    ) -> None:
        self.folder, self.plan = folder, plan
        resumed = (folder / CHECKPOINT).exists()
        if not resumed and (folder.is_file() or any((folder / name).exists() for name in (MODEL, "curves.tsv"))):
            raise UsageError(f"{folder}: this is in use, but has no checkpoint to go on from; name a new folder")
        start = folder / CHECKPOINT if resumed else plan.start
        earlier, curve = load_model(start) if start else (None, [])
        self.curve = curve if resumed else []
        shape = replace(earlier.shape if earlier else Shape(), **plan.shape)

        examples = [example for example in examples if example.split != "test"]
        if not any(example.split == "train" for example in examples):
            raise NotulaError("no staves in the train split")
        self.encodings = encodings_by_file(examples)
        alphabet = _alphabet_for(examples, self.encodings, earlier.alphabet if earlier else None)
        related = earlier and is_agnostic(earlier.alphabet.encoding) == is_agnostic(alphabet.encoding)
        if resumed and earlier and (shape != earlier.shape or not related):
            raise UsageError(f"{folder}: the run there has another network or encoding; name a new folder")
        labels = [encode(example, alphabet, self.encodings[example.file]) for example in examples]
        samples: list[Sample] = []
        for example, label in zip(examples, labels, strict=True):
            samples.append(framed(example, label))
            if progress:
                progress(len(samples), len(examples))
        self.lost = [sample.example for sample in samples if not sample.frame.found]
        samples = [sample for sample in samples if sample.frame.found]
        self.samples, held = ([s for s in samples if s.example.split == split] for split in ("train", "validation"))
        if not self.samples:
            raise self.lost[0].error("no staff found, in this image or in any other of the train split")
        self.validation = held[:: -(-len(held) // _MOST_VALIDATED) or 1]

        torch.manual_seed(plan.seed)
        self.network = StaffNetwork(shape, alphabet)
        if earlier:
            self.network.inherit(earlier)
        elif not plan.from_scratch:
            start_from(detector := DetectorNetwork(), TRAINABLE)
            self.network.cells.trunk.load_state_dict(detector.state_dict())
        self.network.cells.trunk.requires_grad_(not plan.freeze)

    def train(self, settings: RunSettings, report: Callable[[str], None]) -> Path:
        """Returns the model's file, which is written anew every two minutes."""
        if self.lost:
            report(f"no staff found in {len(self.lost)} of the images, such as {self.lost[0].name}; left out")
        self.folder.mkdir(parents=True, exist_ok=True)
        before = self.curve[-1] if self.curve else {"steps": 0, "seconds": 0}
        deal = partial(batches, self.samples, settings.batch, self.plan.augment)
        for stage in fit(
            self.network, deal, StaffNetwork.losses, settings, outer=OUTER, seed=self.plan.seed + before["steps"]
        ):
            if not all(weight.isfinite().all() for weight in self.network.parameters()):
                raise NotulaError("training diverged; go on with a lower --rate")
            steps, seconds = before["steps"] + stage.steps, before["seconds"] + round(stage.seconds)
            rates = self._validate(stage.average)
            self.curve.append({"steps": steps, "seconds": seconds, "loss": round(stage.losses.total(), 4), **rates})
            save_model(self.network, self.folder / CHECKPOINT, self.curve, half=False)
            save_model(stage.average, self.folder / MODEL, self.curve)
            write_curves(self.folder, self.curve)
            report(f"step {steps}: {stage.summary()}" + (f", validation SER {rates['SER']:.2f}" if rates else ""))
        return self.folder / MODEL

    def _validate(self, network: StaffNetwork) -> dict[str, float]:
        errors = Errors()
        for encoding in sorted(set(self.encodings.values())):
            samples = [sample for sample in self.validation if self.encodings[sample.example.file] == encoding]
            strips = [strip_of(open_image(sample.example.image), sample.frame) for sample in samples]
            for sample, reading in zip(samples, read_strips(network, strips, encoding=encoding), strict=True):
                errors.add(sample.example.tokens, reading)
        return {name: round(rate, 3) for name, rate in errors.rates().items() if self.validation}


def _alphabet_for(examples: list[Example], encodings: dict[Path, Encoding], earlier: Alphabet | None) -> Alphabet:
    """It has the names of the earlier one, where those are of use. The labels' own are added as they are met."""
    used = list(dict.fromkeys(encodings.values()))
    if len(set(map(is_agnostic, used))) > 1:
        raise UsageError("agnostic labels cannot be trained on together with labels in another encoding")
    encoding = next((own for own in used if own not in MONOPHONIC), used[0])
    if earlier and is_agnostic(earlier.encoding) != is_agnostic(encoding):
        earlier = None

    # Advance labels seldom say ties and fermatas. They must not unteach what semantic ones teach, or have taught.
    taught = any(own in MONOPHONIC for own in used) or bool(earlier and not earlier.advance_ties)
    lines = (e.line(encodings[e.file]) for e in examples if encodings[e.file] not in MONOPHONIC)
    said = any(symbol.tied or symbol.fermata for line in lines for column in line for symbol in column)
    return Alphabet(encoding, list(earlier.names) if earlier else [], advance_ties=said or not taught)
