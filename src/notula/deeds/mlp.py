"""The thesis's perceptrons. PyTorch trains them; the layers that come out need only NumPy."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import nn

from notula.deeds.linear import Batch, Layer
from notula.deeds.settings import Method, Optimiser, Settings
from notula.errors import UsageError

_DEPTHS = {Method.MLP1: 1, Method.MLP2: 2, Method.MLP3: 3}
_OPTIMISERS = {Optimiser.SGD: torch.optim.SGD, Optimiser.ADAM: torch.optim.Adam, Optimiser.RMSPROP: torch.optim.RMSprop}


def build_network(inputs: int, classes: int, settings: Settings) -> nn.Sequential:
    network = nn.Sequential()
    for _ in range(_DEPTHS[settings.method]):
        network.extend(
            [nn.Linear(inputs, settings.perceptron.units), nn.BatchNorm1d(settings.perceptron.units), nn.ReLU()]
        )
        inputs = settings.perceptron.units
    network.append(nn.Linear(inputs, classes))
    for layer in network:
        if isinstance(layer, nn.Linear):
            nn.init.xavier_uniform_(layer.weight)
    return network


def fit_mlp(batches: Iterable[Batch], settings: Settings) -> list[Layer]:
    features, targets = (torch.from_numpy(np.vstack(part)).float() for part in zip(*batches, strict=True))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(settings.seed)
        network = build_network(features.shape[1], targets.shape[1], settings)
        optimiser = _OPTIMISERS[settings.perceptron.optimiser](network.parameters(), lr=settings.perceptron.rate)
        for _ in range(settings.perceptron.epochs):
            for rows in torch.randperm(len(features)).split(settings.perceptron.batch):
                if len(rows) > 1:  # a single row has no variance to normalise by
                    optimiser.zero_grad()
                    nn.functional.cross_entropy(network(features[rows]), targets[rows]).backward()
                    optimiser.step()
    # Running statistics remember only the last few small batches; the whole set gives steadier ones.
    torch.optim.swa_utils.update_bn([features], network)
    layers = as_layers(network)
    if not all(np.isfinite(array).all() for layer in layers for array in layer):
        raise UsageError("the training diverged; lower the learning rate")
    return layers


def as_layers(network: nn.Sequential) -> list[Layer]:
    """Each batch normalisation is folded into the layer before it."""
    layers: list[nn.Linear] = []
    for module in network.eval():
        if isinstance(module, nn.Linear):
            layers.append(module)
        elif isinstance(module, nn.BatchNorm1d):
            layers[-1] = nn.utils.fuse_linear_bn_eval(layers[-1], module)
    return [(layer.weight.detach().numpy().T.copy(), layer.bias.detach().numpy()) for layer in layers]
