"""The shipped scorer, which weighs each pair against those around it."""

from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn

from notula.graphs.link.classes import Grammar
from notula.graphs.link.pairs import NODE_MEASURES, PAIR_MEASURES

WIDTH, MESSAGE, ROUNDS = 64, 12, 4


class _Gather(torch.autograd.Function):
    """Sums rows by group. Exported as whole rows, which runs many times faster than number by number."""

    @staticmethod
    def forward(context: Any, start: Tensor, groups: Tensor, rows: Tensor) -> Tensor:
        context.save_for_backward(groups)
        return start.index_add(0, groups[:, 0], rows)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[None, None, Tensor]:
        return None, None, gradient.index_select(0, context.saved_tensors[0][:, 0])

    @staticmethod
    def symbolic(graph: Any, start: Any, groups: Any, rows: Any) -> Any:
        return graph.op("ScatterND", start, groups, rows, reduction_s="add")


def _sums(like: Tensor, groups: Tensor, rows: Tensor) -> Tensor:
    return _Gather.apply(rows.new_zeros(like.shape[0], MESSAGE), groups[:, None], rows)


def perceptron(*widths: int) -> nn.Sequential:
    return nn.Sequential(*[layer for pair in pairwise(widths) for layer in (nn.Linear(*pair), nn.ReLU())][:-1])


class _Round(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm, self.own = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, WIDTH + WIDTH // 2)
        self.say = nn.ModuleList(nn.Linear(WIDTH, MESSAGE) for _ in range(6))
        self.hear = nn.Linear(5 * MESSAGE, WIDTH + WIDTH // 2, bias=False)
        self.back = nn.Linear(WIDTH + WIDTH // 2, WIDTH)

    def forward(self, state: Tensor, kinds: Tensor, ends: Tensor, triangles: Tensor) -> Tensor:
        sources, targets, rivals, claimants = ends.unbind()
        first, second, third = triangles.unbind()
        seen = self.norm(state)
        rival, claim, outward, inward, gate, passed = (say(seen).float() for say in self.say)
        # The log of summed powers is a soft maximum over large values, and a count of small ones.
        heard = [
            (_sums(state, group, said.exp()) + 1).log().index_select(0, group) - said
            for group, said in ((rivals, rival.clamp(-15, 15)), (claimants, claim.clamp(-15, 15)))
        ]
        nodes = (_sums(kinds, sources, outward.relu()) + _sums(kinds, targets, inward.relu()) + 1).log()
        heard += [nodes.index_select(0, sources), nodes.index_select(0, targets)]
        # What a head's stem touches is the head's too: a to b and b to c speak for a to c.
        heard.append(_sums(state, third, gate.sigmoid().index_select(0, first) * passed.index_select(0, second)))
        return state + self.back((self.own(seen) + self.hear(torch.cat(heard, 1))).relu())


class ContextScorer(nn.Module):
    outer = ("kind.", "family.", "node.0.", "pair.", "output.")

    def __init__(self, grammar: Grammar) -> None:
        super().__init__()
        self.family_of: Tensor
        self.register_buffer("family_of", torch.from_numpy(grammar.family_of))
        self.kind, self.family = nn.Embedding(len(grammar.kinds), WIDTH), nn.Embedding(len(grammar.families), WIDTH)
        nn.init.zeros_(self.kind.weight)  # a rare class stays much like its family
        self.node = nn.Sequential(nn.Linear(NODE_MEASURES, WIDTH))
        self.source, self.target = nn.Linear(WIDTH, 2 * WIDTH), nn.Linear(WIDTH, 2 * WIDTH)
        self.pair, self.start = nn.Linear(PAIR_MEASURES, 2 * WIDTH), nn.Linear(2 * WIDTH, WIDTH)
        self.rounds = nn.ModuleList(_Round() for _ in range(ROUNDS))
        self.output = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, 1))

    def forward(self, kinds: Tensor, nodes: Tensor, pairs: Tensor, ends: Tensor, triangles: Tensor) -> Tensor:
        own = (self.kind(kinds) + self.family(self.family_of[kinds]) + self.node(nodes)).relu()
        both = self.source(own).index_select(0, ends[0]) + self.target(own).index_select(0, ends[1])
        state = self.start((self.pair(pairs) + both).relu())
        for layer in self.rounds:
            state = layer(state, kinds, ends, triangles)
        return self.output(state)[:, 0].float()
