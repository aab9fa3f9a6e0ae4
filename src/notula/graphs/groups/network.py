"""A convolutional encoder, an LSTM that spells the nodes, and a perceptron over pairs of the LSTM's states."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from notula.graphs.groups.design import Design
from notula.graphs.groups.graph import CLASSES, END, MOST_NODES
from notula.training.detector.network import Block, Merge, conv

OUTER = (
    "encoder.first.0.",
    "decoder.tokens.",
    "decoder.output.",
    "decoder.attention.",
    "count.",
    "pairs.output.3.",
    "pairs.tokens.",
)
_WAVES = 6  # frequencies in the code of a cell's position

Mind = tuple[Tensor, Tensor, Tensor, Tensor]  # the LSTM's state and memory, the last attention, and its sum so far


class _Compact(nn.Module):
    """Features at stride 8, with a look at their surroundings from stride 16."""

    def __init__(self) -> None:
        super().__init__()
        self.channels = 96
        self.first = nn.Sequential(conv(1, 48, 8, 4), nn.ReLU(True), Block(48))
        self.middle = nn.Sequential(conv(48, 96, 3, 2), nn.ReLU(True), Block(96), Block(96))
        self.coarse = nn.Sequential(conv(96, 96, 3, 2), nn.ReLU(True), Block(96))
        self.merge = Merge(96, 96)

    def forward(self, image: Tensor) -> Tensor:
        middle = self.middle(self.first(image))
        return self.merge(self.coarse(middle), middle)


class _Paper(nn.Module):
    """Four convolutions, each followed by pooling."""

    def __init__(self, attention: bool) -> None:
        super().__init__()
        self.channels = 512 if attention else 256
        widths, pools = (1, 64, 128, 256, self.channels), (2, 2, 2, 2 if attention else 4)
        self.first = nn.Sequential(
            *(
                nn.Sequential(conv(inputs, outputs), nn.ReLU(True), nn.MaxPool2d(pool))
                for inputs, outputs, pool in zip(widths, widths[1:], pools, strict=False)
            )
        )

    def forward(self, image: Tensor) -> Tensor:
        return self.first(image)


class _Attention(nn.Module):
    """Additive attention that also knows where it has looked before, which is what counting needs."""

    def __init__(self, channels: int, hidden: int, width: int, heads: int) -> None:
        super().__init__()
        self.key, self.query = nn.Linear(channels, width), nn.Linear(hidden + 32, width)
        self.history, self.score = nn.Linear(4 * heads, width, bias=False), nn.Linear(width, heads)

    def forward(self, keys: Tensor, state: Tensor, last: Tensor, seen: Tensor) -> Tensor:
        """`last` and `seen` are the previous weights and their running sum, as (image, row, column, head)."""
        columns = last.sum(1, keepdim=True)
        passed = torch.cat([columns.cumsum(2), seen.sum(1, keepdim=True)], 3).expand(-1, last.shape[1], -1, -1)
        history = self.history(torch.cat([last, seen, passed], 3))
        scores = self.score((keys + self.query(state)[:, None, None] + history).relu())
        return scores.flatten(1, 2).float().softmax(1).view_as(last)


class _Decoder(nn.Module):
    def __init__(self, channels: int, hidden: int, width: int, heads: int, start: int) -> None:
        super().__init__()
        self.heads, self.end, self.most = heads, END, MOST_NODES
        self.attention = _Attention(channels, hidden, width, heads) if heads else None
        self.start = nn.Linear(start, hidden)
        self.tokens = nn.Embedding(END + 1, 32)
        self.gates = nn.Linear(32 + (channels if heads else 0) + hidden, 4 * hidden)
        self.glimpse = nn.Linear(heads * channels, channels) if heads else None
        self.output = nn.Sequential(nn.LayerNorm(hidden), nn.Linear(hidden, END + 1))

    def forward(self, cells: Tensor, summary: Tensor) -> Tensor:
        """The states for one image, each step fed with the likeliest token of the step before."""
        keys, token, mind = self._begin(cells, summary)
        states = []
        for _ in range(self.most + 1):
            mind = self._step(cells, keys, token, mind)
            states.append(mind[0])
            token = self.output(mind[0]).argmax(1)
            if bool(token[0] == self.end):
                break
        return torch.stack(states, 1)

    def follow(self, cells: Tensor, summary: Tensor, tokens: Tensor) -> tuple[Tensor, Tensor]:
        """The states along the true tokens, and the attention that each cell got in all. Padding is negative."""
        keys, token, mind = self._begin(cells, summary)
        states, seen = [], mind[3]
        for given in tokens.unbind(1):
            mind = self._step(cells, keys, token, mind)
            states.append(mind[0])
            token, seen = given.clamp(min=0), torch.where(given[:, None, None, None] < 0, seen, mind[3])
        return torch.stack(states, 1), seen

    def _begin(self, cells: Tensor, summary: Tensor) -> tuple[Tensor, Tensor, Mind]:
        memory = self.start(summary).float()
        keys = cells if self.attention is None else self.attention.key(cells)
        unseen = torch.zeros_like(cells[:, :, :, : max(self.heads, 1)]).float()
        return keys, torch.zeros_like(memory[:, 0]).long() + self.end, (memory.tanh(), memory, unseen, unseen)

    def _step(self, cells: Tensor, keys: Tensor, token: Tensor, mind: Mind) -> Mind:
        state, memory, last, seen = mind
        inputs = torch.cat([state, self.tokens(token)], 1)
        if self.attention is not None and self.glimpse is not None:
            last = self.attention(keys, inputs, last, seen)
            seen = seen + last
            looks = last.flatten(1, 2).transpose(1, 2) @ cells.flatten(1, 2)
            inputs = torch.cat([inputs, self.glimpse(looks.flatten(1))], 1)
        # Written out, because PyTorch's LSTM cell cannot be exported inside a loop.
        write, keep, show, news = self.gates(inputs).float().chunk(4, 1)
        memory = (keep + 1).sigmoid() * memory + write.sigmoid() * news.tanh()
        return show.sigmoid() * memory.tanh(), memory, last, seen


class _Pairs(nn.Module):
    """The logit of an edge from each node to each other."""

    def __init__(self, hidden: int, width: int) -> None:
        super().__init__()
        self.norm, self.tokens = nn.LayerNorm(hidden), nn.Embedding(END + 1, hidden)
        self.source, self.target = nn.Linear(hidden, width), nn.Linear(hidden, width, bias=False)
        self.between = nn.Linear(2 * END, width, bias=False)
        self.output = nn.Sequential(nn.ReLU(), nn.Linear(width, 32), nn.ReLU(), nn.Linear(32, 1))

    def forward(self, states: Tensor, tokens: Tensor) -> Tensor:
        states = self.norm(states) + self.tokens(tokens)
        # How many nodes of each class were spelled between the two, either way: the LSTM need not count them.
        before = F.one_hot(tokens, END + 1)[:, :, :END].float().cumsum(1)
        apart = before[:, :, None] - before[:, None]
        between = self.between(torch.cat([apart, -apart], 3).relu().sqrt())
        return self.output(self.source(states)[:, :, None] + self.target(states)[:, None] + between)[..., 0]


class GroupNetwork(nn.Module):
    def __init__(self, design: Design) -> None:
        super().__init__()
        self.design, compact = design, design.size == "compact"
        self.encoder = _Compact() if compact else _Paper(design.attention)
        channels = self.encoder.channels
        hidden, width, heads = (160, 48, 3) if compact else (512 if design.attention else 1024, 256, 1)
        self.position = nn.Linear(4 * _WAVES, channels)
        self.count = nn.Conv2d(channels, len(CLASSES), 1)
        nn.init.constant_(self.count.bias, -4.0)  # type: ignore[arg-type]
        self.flat = not compact and not design.attention
        start = (4 * channels if self.flat else channels) + len(CLASSES)
        self.decoder = _Decoder(channels, hidden, width, heads * design.attention, start)
        self.pairs = _Pairs(hidden, 96 if compact else 256) if design.edges else None

    def encode(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Cells as (image, row, column, channel), a summary of them, and how many nodes of each class they hold."""
        features = self.encoder(image)
        counts = self.count(features).float().sigmoid().sum((2, 3))
        ones = torch.ones_like(features[0, 0, :, :, None]).float()
        rates = 1.5 * 0.55 ** torch.arange(_WAVES, device=image.device)
        angles = torch.cat([ones.cumsum(0) * rates, ones.cumsum(1) * rates], 2)
        cells = features.permute(0, 2, 3, 1) + self.position(torch.cat([angles.sin(), angles.cos()], 2))
        summary = cells.flatten(1) if self.flat else cells.relu().mean((1, 2))
        return cells, torch.cat([summary, counts / 4], 1), counts

    def forward(self, image: Tensor) -> tuple[Tensor, ...]:
        """For one image: each step's probabilities of the classes and the end, and those of the edges."""
        cells, summary, _ = self.encode(image)
        states = self.decoder(cells, summary)
        logits = self.decoder.output(states)
        if self.pairs is None:
            return (logits[0].softmax(1),)
        return logits[0].softmax(1), self.pairs(states, logits.argmax(2))[0].sigmoid()
