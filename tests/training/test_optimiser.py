from copy import deepcopy

import pytest

torch = pytest.importorskip("torch")

from notula.training.optimiser import MixedOptimiser  # noqa: E402


@pytest.mark.parametrize("shape", [(12, 40), (40, 12)])
def test_inner_weights_step_as_under_pytorchs_muon(shape):
    torch.manual_seed(0)
    ours = torch.nn.Linear(*shape)
    theirs, start = deepcopy(ours), ours.weight.detach().clone()
    optimiser = MixedOptimiser(ours, outer=())
    muon = torch.optim.Muon([theirs.weight], 0.01, 0.03, 0.9, ns_steps=4, adjust_lr_fn="match_rms_adamw")
    for _ in range(3):
        ours.weight.grad = torch.randn_like(start)
        theirs.weight.grad = ours.weight.grad.clone()
        optimiser.step(0.01)
        muon.step()
    assert (ours.weight - theirs.weight).norm() < 0.05 * (theirs.weight - start).norm()
