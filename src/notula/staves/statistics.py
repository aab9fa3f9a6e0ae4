"""The table that describes a data set."""

from statistics import fmean

from notula.staves.symbols import LineStatistics

_ROWS = {"symbols": "Symbols", "bars": "Bars", "density": "Symbols a bar", "voices": "Voices"}


def groups_of(staff: LineStatistics) -> list[str]:
    return ["all", "polyphonic" if staff.polyphonic else "monophonic", *["hard"] * staff.hard]


GROUPS = ("all", "monophonic", "polyphonic", "hard")


def statistics(staves: list[LineStatistics]) -> list[list[str]]:
    """Rows of cells: the least, mean and most of each measure, for each group of staves that has any."""
    groups = {name: own for name in GROUPS if (own := [staff for staff in staves if name in groups_of(staff)])}
    rows = [["", *groups], ["Staves", *(str(len(own)) for own in groups.values())]]
    for field, title in _ROWS.items():
        values = [[getattr(staff, field) for staff in own] for own in groups.values()]
        for name, summary in ("min", min), ("mean", fmean), ("max", max):
            rows.append([f"{title}, {name}", *(f"{round(summary(own), 2):g}" for own in values)])
    return rows
