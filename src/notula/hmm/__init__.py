"""Hidden Markov models: the recursions, Gaussian-mixture models, and a classifier made of them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from notula.hmm.baum_welch import fit_hmm
    from notula.hmm.classifier import HMMClassifier
    from notula.hmm.model import HMM

__all__ = ["HMM", "HMMClassifier", "fit_hmm"]
_MODULES = {"HMM": "model", "HMMClassifier": "classifier", "fit_hmm": "baum_welch"}


def __getattr__(name: str) -> Any:
    """Training needs scikit-learn, which is slow to import; the recursions and scoring do without."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
