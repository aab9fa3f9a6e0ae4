"""How every network here takes its steps."""

import torch


class MixedOptimiser:
    """Muon for the inner weight matrices, which learns in fewer steps than AdamW; AdamW for the rest."""

    def __init__(self, model: torch.nn.Module, outer: tuple[str, ...]) -> None:
        """`outer` gives the names' beginnings of the first and last layers. The model must be channels-last."""
        named = dict(model.named_parameters())
        inner = [name for name, p in named.items() if p.ndim > 1 and not name.startswith(outer)]
        self.inner = [named.pop(name) for name in inner]
        self.matrices = [_as_matrix(p.detach()) for p in self.inner]  # views: Muon takes only matrices
        self.optimisers = (
            torch.optim.Muon(
                self.matrices, weight_decay=0.03, momentum=0.9, ns_steps=4, adjust_lr_fn="match_rms_adamw"
            ),
            torch.optim.AdamW(named.values(), betas=(0.9, 0.98), weight_decay=0.0, fused=True),
        )

    def step(self, rate: float) -> None:
        for weight, matrix in zip(self.inner, self.matrices, strict=True):
            matrix.grad = None if weight.grad is None else _as_matrix(weight.grad)
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = rate
            optimiser.step()


def _as_matrix(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.movedim(1, -1).view(len(tensor), -1)


def has_bfloat16(device: str) -> bool:
    """Without the processor's help, bfloat16 is far slower than float32."""
    return torch.cuda.is_bf16_supported() if device == "cuda" else bool(torch.cpu._is_avx512_bf16_supported())
