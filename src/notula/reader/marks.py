"""Stage 5c: link articulations and their like to notes, and dynamics and their like to places."""

from bisect import bisect_left

from notula.notation.vocabulary import ARTICULATIONS, ORNAMENTS, TECHNIQUES
from notula.reader.chords import Group
from notula.reader.detect import Detection, Findings
from notula.reader.ledger import Ledger
from notula.reader.records import SeenBar, SeenSign
from notula.reader.systems import System

SURE = 0.5
# kind -> how far it may stand from its note, sideways and up or down
_REACH = {
    **dict.fromkeys(ARTICULATIONS, (1.2, 4.5)),
    **dict.fromkeys(TECHNIQUES, (1.6, 6.0)),
    **dict.fromkeys(ORNAMENTS, (2.6, 7.0)),
    "fermata": (2.0, 7.0),
    "arpeggio": (5.0, 1.0),
    "breath": (6.0, 6.0),
}
_PLACED = {
    "segno": ("segno", ""),
    "coda": ("coda", ""),
    "pedal_down": ("pedal", "start"),
    "pedal_up": ("pedal", "stop"),
}


class Scene:
    """One system's linked notes and bars, for whatever is attached to them."""

    def __init__(
        self, system: System, groups: list[Group], bars: list[SeenBar], findings: Findings, ledger: Ledger
    ) -> None:
        self.system, self.bars, self.findings, self.ledger = system, bars, findings, ledger
        self.groups = sorted((g for g in groups if g.event.presence > 0), key=lambda group: group.last.x)
        self._xs = [group.last.x for group in self.groups]
        self.symbols = sorted((d for staff in system.staves for d in staff.symbols), key=lambda d: d.x)

    def of_kind(self, *kinds: str, least: float = SURE) -> list[Detection]:
        return [
            d
            for d in self.symbols
            if d.kind in kinds and not d.claimed and d.probability * d.chance("kind", d.kind) > least
        ]

    def claim(self, left: float, right: float, y: float, height: float) -> None:
        """Letters look like fingerings and dynamics, so nothing inside a text counts as a mark."""
        for symbol in self.symbols:
            if left < symbol.x < right and abs(symbol.y - y) < height:
                symbol.claimed = True

    def between(self, left: float, right: float) -> list[Group]:
        return self.groups[bisect_left(self._xs, left) : bisect_left(self._xs, right)]

    def owner(self, x: float, y: float, lean: float = 0.62) -> tuple[int, bool]:
        """The staff that a mark belongs to, and whether it is above it.

        Marks between two staves go to the upper one if they lie within this share of the gap.
        """
        middles = [staff.middle(x) for staff in self.system.staves]
        lower = bisect_left(middles, y)
        if lower in (0, len(middles)):
            return max(0, lower - 1), lower == 0
        share = (y - middles[lower - 1]) / (middles[lower] - middles[lower - 1])
        one_part = self.system.braced[lower - 1] > 0.5 and lean > 0.5
        return (lower - 1, False) if share < (0.8 if one_part else lean) else (lower, True)

    def place(self, x: float, owner: tuple[int, bool], kind: str, label: str) -> None:
        """Add a sign to the bar whose notes it stands by."""
        filled = [bar for bar in self.bars if bar.events or bar.rest_bars] or self.bars
        bar = next((bar for bar in filled if x < bar.right + (1.0 if label.startswith("stop") else -0.3)), filled[-1])
        bar.signs.append(SeenSign(x, owner[0], kind, label, owner[1]))


def gap(group: Group, y: float) -> float:
    return max(group.event.top - y, y - group.event.bottom, 0)


def link_marks(scene: Scene) -> None:
    for mark in scene.of_kind(*_REACH):
        if group := _host(scene, mark):
            label = ""
            if mark.kind == "fingering":
                label = str(mark.best("digit"))
            elif mark.kind == "fermata":
                label = "upright" if mark.y < group.last.y else "inverted"
            if mark.kind == "fingering" or (mark.kind, label) not in group.event.marks:
                group.event.marks += ((mark.kind, label),)
            scene.ledger.link(group.last, mark, "mark")
    for mark in scene.of_kind("dynamic", *_PLACED):
        kind, label = _PLACED.get(mark.kind) or ("dynamics", mark.best("dynamic"))
        scene.place(mark.column, scene.owner(mark.x, mark.y, 0.9 if kind == "pedal" else 0.62), kind, label)
        scene.ledger.id(mark)


def _host(scene: Scene, mark: Detection) -> Group | None:
    sideways, upright = _REACH[mark.kind]
    left, right = mark.x - sideways, mark.x + sideways
    if mark.kind == "arpeggio":
        left = mark.x
    elif mark.kind == "breath":
        right = mark.x
    elif mark.kind == "turn":
        left -= 2  # it may stand between two notes
    options = [
        (abs(group.last.x - mark.x) + 0.5 * gap(group, mark.y) + 1.5 * (group.event.smallness > 0), i, group)
        for i, group in enumerate(scene.between(left, right))
        if (group.event.heads or mark.kind == "fermata") and gap(group, mark.y) < upright
    ]
    return min(options)[2] if options else None
