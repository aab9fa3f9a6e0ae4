"""Edges that no training page shows, found by their places: lyrics, other words, and what OmniOMR links its own way.

Each rule follows the grammar of the OmniOMR project, and only serves a symbol that the model left without an owner.
Lengths are in staff spaces.
"""

from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence

import numpy as np

from notula.graphs.shapes import boxes_of, gaps, staff_space
from notula.notation.mung import Node
from notula.notation.mung_names import OMNIOMR

Edge = tuple[int, int]

_LYRICS = ("lyricsText", "lyricsUnisono")
_HAIRPINS = ("dynamicCrescendoHairpin", "dynamicDiminuendoHairpin")
_GROWING = ("tempoRitardando", "tempoAccelerando", "dynamicCrescendo", "dynamicDiminuendo")  # words with a spanner
_TREMOLOS = ("tremoloMark", "singleNoteTremolo")
_ON_A_STEM = (*_TREMOLOS, "multipleNoteTremolo", "graceNoteAcciaccatura")

# What belongs to the note or rest where it starts, and whether it usually stands above that.
_ABOVE_ITS_NOTE = {
    **dict.fromkeys(("tempoText", "tempoRitardando", "tempoAccelerando", "tempoATempo", "interpretationText"), True),
    **dict.fromkeys(("barNumber", "segno", "coda", "repeatText", "unisonoText"), True),
    **dict.fromkeys(("dynamicsText", "dynamicCrescendo", "dynamicDiminuendo", "figuredBassText"), False),
}
_UNOWNED_IN_MUSCIMA = ("dynamicsText", "tempoText", "barNumber", "segno", "coda")

# What belongs to the nearest symbol of certain classes.
_OWNERS = {
    "verseNumber": _LYRICS,
    "restText": ("multiMeasureRest", "restLonga", "restDoubleWhole", "restWhole"),
    "barlineWing": ("barline", "barlineHeavy"),
    "mensuralProlationCombiningDot": ("timeSigCommon",),
    "dynamicNienteForHairpin": _HAIRPINS,
    **{f"{word}Spanner": (word,) for word in _GROWING},
    **dict.fromkeys(_TREMOLOS, ("stem", "noteheadWhole")),
}
_NEVER_LINKED = ("metadataText", "pageNumber", "ossia", "UFO")
CLASSES = {*_LYRICS, *_ABOVE_ITS_NOTE, *_OWNERS, *_NEVER_LINKED}  # all that needs no model

_FARTHEST_OWNER = 5.0
_FARTHEST_NOTE = 12.0  # from words, up or down
_FARTHEST_VERSE = 30.0  # below its notes
_FARTHEST_ASIDE = 3.0  # from a syllable's box to its note, if none is right above it
_WRONG_SIDE = 3.0  # what it costs words to stand on their unusual side
_NOTE_HEIGHTS = 5.0  # without staves, notes as near as this in height are taken for one staff's
_HALF_HEAD = 0.6


def follows_omniomr(nodes: Iterable[Node]) -> bool:
    return any(node.spelling in OMNIOMR for node in nodes)


def add_by_rule(nodes: Sequence[Node], edges: set[Edge]) -> set[Edge]:
    """`edges` are the model's and those to staves, by the ids of their ends."""
    omniomr = follows_omniomr(nodes)
    wanted = CLASSES if omniomr else CLASSES.difference(_UNOWNED_IN_MUSCIMA)
    if not omniomr and not any(node.kind in wanted for node in nodes):
        return edges
    page = _PageIndex(nodes, edges)
    added: set[Edge] = set()
    for node in nodes:
        if node.kind in wanted and not page.sources[node]:
            added |= {(owner.id, node.id) for owner in page.owners(node)}
    return _as_omniomr(_PageIndex(nodes, edges | added)) if omniomr else edges | added


def _is_head(node: Node) -> bool:
    return node.kind.startswith("notehead") and not node.kind.endswith("Small")


def _takes_time(node: Node) -> bool:
    return _is_head(node) or node.kind == "repeat1Bar" or (node.kind.startswith("rest") and node.kind != "restText")


class _Band:
    """Some symbols from the top down, so that those near a height are found without looking at the rest."""

    def __init__(self, nodes: Iterable[Node], space: float) -> None:
        self.nodes, self.space = sorted(nodes, key=lambda node: node.centre[1]), space
        self.boxes = boxes_of(self.nodes) / space
        self.levels = self.boxes[:, 1::2].mean(1)
        self.tallest = float(np.ptp(self.boxes[:, 1::2], axis=1).max(initial=0))

    def around(self, node: Node, up: float, down: float) -> tuple[list[Node], np.ndarray]:
        """Those from `up` above this node to `down` below it, and their boxes."""
        top, bottom = node.box[1] / self.space - up, node.box[3] / self.space + down
        start, stop = np.searchsorted(self.levels, (top - self.tallest / 2, bottom + self.tallest / 2))
        return self.nodes[start:stop], self.boxes[start:stop]


class _PageIndex:
    def __init__(self, nodes: Sequence[Node], edges: set[Edge]) -> None:
        self.nodes, self.edges, self.space = nodes, edges, staff_space(nodes)
        by_id = {node.id: node for node in nodes}
        self.sources: dict[Node, list[Node]] = defaultdict(list)
        self.targets: dict[Node, list[Node]] = defaultdict(list)
        for source, target in sorted(edges):
            self.sources[by_id[target]].append(by_id[source])
            self.targets[by_id[source]].append(by_id[target])
        self.staves = {node: staff for staff in nodes if staff.kind == "staff" for node in self.sources[staff]}
        self.events = _Band(filter(_takes_time, nodes), self.space)
        self._bands: dict[tuple[str, ...], _Band] = {}

    def box(self, node: Node) -> np.ndarray:
        return np.array(node.box) / self.space

    def x(self, node: Node) -> float:
        return node.centre[0] / self.space

    def linked(self, node: Node, kinds: Container[str]) -> set[Node]:
        return {target for target in self.targets[node] if target.kind in kinds}

    def band(self, kinds: tuple[str, ...]) -> _Band:
        if kinds not in self._bands:
            self._bands[kinds] = _Band((node for node in self.nodes if node.kind in kinds), self.space)
        return self._bands[kinds]

    def owners(self, node: Node) -> list[Node]:
        if node.kind in _LYRICS:
            return self._sung_to(node)
        if node.kind in _ABOVE_ITS_NOTE:
            left, _, right, _ = self.box(node)
            # A letter or two stand squarely at their note, and longer words start there.
            return self.event_at(node, min((left + right) / 2, left + 1.5), _ABOVE_ITS_NOTE[node.kind])
        return self._nearest(node, _OWNERS[node.kind]) if node.kind in _OWNERS else []

    def _nearest(self, node: Node, kinds: tuple[str, ...]) -> list[Node]:
        near, boxes = self.band(kinds).around(node, _FARTHEST_OWNER, _FARTHEST_OWNER)
        distances = gaps(boxes, self.box(node)[None]).sum(1)
        return [near[distances.argmin()]] if near and distances.min() < _FARTHEST_OWNER else []

    def event_at(self, mark: Node, x: float, usually_above: bool) -> list[Node]:
        """The note or rest that something written here is for."""
        near, boxes = self.events.around(mark, _FARTHEST_NOTE, _FARTHEST_NOTE)
        if not near:
            return []
        apart = gaps(boxes, self.box(mark)[None])[:, 1]
        wrong_side = (boxes[:, 1] > self.box(mark)[1]) != usually_above
        aside = abs(boxes[:, ::2].mean(1) - x)
        # First the staff, by a note that is near in every way; then the place along it.
        guide = near[(apart + _WRONG_SIDE * wrong_side + aside / 2).argmin()]
        costs = np.where([self.same_staff(guide, event) for event in near], aside + apart / 10, np.inf)
        return [near[costs.argmin()]]

    def same_staff(self, one: Node, other: Node) -> bool:
        if one in self.staves:
            return self.staves[one] is self.staves.get(other)
        return abs(one.centre[1] - other.centre[1]) < _NOTE_HEIGHTS * self.space

    def _voice_of(self, syllable: Node) -> list[Node]:
        """The notes and rests, from the left, of the nearest staff with a note above; with none, of one below."""
        box = self.box(syllable)
        for up, down in (_FARTHEST_VERSE, 0.0), (0.0, _FARTHEST_NOTE):
            near, boxes = self.events.around(syllable, up, down)
            across, apart = gaps(boxes, box[None]).T
            fits = (across < _FARTHEST_ASIDE) & ((boxes[:, 1] < box[1]) == (up > 0))
            if heads := [i for i in np.flatnonzero(fits) if _is_head(near[i])]:
                guide = near[min(heads, key=lambda i: apart[i] + across[i])]
                return sorted((event for event in near if self.same_staff(guide, event)), key=self.x)
        return []

    def _sung_to(self, syllable: Node) -> list[Node]:
        """The notes over a syllable or word, and those that a slur, a tie or a beam adds before the next one."""
        voice, (left, top, right, bottom) = self._voice_of(syllable), self.box(syllable)
        heads = list(filter(_is_head, voice))
        if not heads:
            return []
        _, boxes = self.band(_LYRICS).around(syllable, 0, 0)
        in_line = (boxes[:, 1] < (top + bottom) / 2) & ((top + bottom) / 2 < boxes[:, 3])
        following = boxes[in_line & (boxes[:, 0] > (left + right) / 2), 0].min(initial=np.inf) - _HALF_HEAD
        own = [head for head in heads if left <= self.x(head) <= right]
        if not own:
            nearest = min(heads, key=lambda head: abs(self.x(head) - (left + right) / 2))
            own = [head for head in heads if abs(self.x(head) - self.x(nearest)) < _HALF_HEAD]
        stems = {stem for head in own for stem in self.linked(head, ["stem"])}
        own += [head for head in heads if head not in own and stems & self.linked(head, ["stem"])]
        ties = {link for head in own for link in self.linked(head, ("slur", "tie", "beam"))}
        last = max(map(self.x, own))
        for event in (event for event in voice if last < self.x(event) < following):
            further = self.linked(event, ("slur", "tie", "beam"))
            if not _is_head(event) or not ties & further:
                break
            own.append(event)
            ties |= further
        return own


def _as_omniomr(page: _PageIndex) -> set[Edge]:
    """Where OmniOMR and MUSCIMA++ link the same symbols differently."""
    edges = set(page.edges)
    for node in page.nodes:
        if node.kind in _ON_A_STEM:
            for stem in (source for source in page.sources[node] if source.kind == "stem"):
                edges.discard((stem.id, node.id))
                edges |= {(head.id, node.id) for head in page.sources[stem] if head.kind.startswith("notehead")}
        elif node.kind in _HAIRPINS:
            edges -= {(source.id, node.id) for source in page.sources[node]}
            edges |= {(end.id, node.id) for end in _ends(page, node)}
        elif node.kind == "volta":
            edges |= {(node.id, event.id) for event in _under(page, node)}
    return edges


def _ends(page: _PageIndex, hairpin: Node) -> list[Node]:
    """The first and the last of its notes."""
    if heads := sorted(page.sources[hairpin], key=page.x):
        return [heads[0], heads[-1]]
    return [event for x in page.box(hairpin)[::2] for event in page.event_at(hairpin, x, usually_above=False)]


def _under(page: _PageIndex, volta: Node) -> Iterator[Node]:
    """A note or rest in each bar of an ending is enough, so this gives all that its own staff has there."""
    left, _, right, _ = page.box(volta)
    for first in page.event_at(volta, left + 1, usually_above=True):
        near, _ = page.events.around(volta, 0, _FARTHEST_NOTE)
        yield from (event for event in near if left < page.x(event) < right and page.same_staff(first, event))
