"""What can be chosen about training. The command and the library share this, so it imports nothing heavy."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from notula.errors import UsageError
from notula.words import SPELLING

PRUNE = 0.1
MAX_WORDS = 16384
MAX_UNITS = 4096


class Method(StrEnum):
    LINEAR = "linear"
    MLP1 = "mlp1"
    MLP2 = "mlp2"
    MLP3 = "mlp3"


class Optimiser(StrEnum):
    SGD = "sgd"
    ADAM = "adam"
    RMSPROP = "rmsprop"


class Perceptron(NamedTuple):
    """How the methods mlp1 to mlp3 are trained. The defaults are the thesis's."""

    units: int = 256
    optimiser: Optimiser = Optimiser.SGD
    rate: float = 0.01
    batch: int = 4
    epochs: int = 100


@dataclass(frozen=True)
class Settings:
    method: Method = Method.LINEAR
    words: int = 1024  # the size of the vocabulary
    prune: float = PRUNE  # spots with this probability or less are dropped
    seed: int = 0
    perceptron: Perceptron = field(default_factory=Perceptron)
    spelling: int = SPELLING  # the edition of the rules that fold words

    def __post_init__(self) -> None:
        check_prune(self.prune)
        units, optimiser, rate, batch, epochs = self.perceptron
        for sound, rule in (
            (self.method in tuple(Method), f"the method is one of {', '.join(Method)}"),
            (optimiser in tuple(Optimiser), f"the optimiser is one of {', '.join(Optimiser)}"),
            (1 <= self.words <= MAX_WORDS, f"the vocabulary has 1 to {MAX_WORDS} words"),
            (1 <= units <= MAX_UNITS, f"a layer has 1 to {MAX_UNITS} units"),
            (batch >= 2, "batch normalisation needs batches of at least 2"),
            (epochs >= 1 and 0 < rate < 1e3, "the epochs and the learning rate must be above 0"),
            (self.seed >= 0, "the seed cannot be negative"),
            (1 <= self.spelling <= SPELLING, f"the edition of the spelling is 1 to {SPELLING}"),
        ):
            if not sound:
                raise UsageError(rule)


def check_prune(prune: float) -> None:
    if not 0 <= prune < 1:
        raise UsageError("the pruning threshold must be at least 0 and below 1")
