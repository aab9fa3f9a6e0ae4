"""The records of engraved pages, and what reading their words or missing a sign would make of them."""

from dataclasses import replace

from engraved import sheets

from notula.reader import pipeline
from notula.reader.record import SeenText
from notula.training.truth import recognised, true_output


def record_of(music, page=1):
    """From true symbols, so without any words."""
    breaks = {"breaks": "line"} if "linebreak" in music else {}
    return pipeline.lay_out(recognised(true_output(sheets(music, **breaks)[0]), page))


def with_system(page, number, **changes):
    systems = [replace(system, **changes) if i == number else system for i, system in enumerate(page.systems)]
    return replace(page, systems=systems)


def named(page, *names):
    """With these names before the staves of its first system."""
    system = page.systems[0]
    texts = [SeenText(page.next_id + i, system.bars[0].area, 1.0, name) for i, name in enumerate(names)]
    staves = [replace(staff, name=text) for staff, text in zip(system.staves, texts, strict=True)]
    return replace(with_system(page, 0, staves=staves), next_id=page.next_id + len(names))


def braced(page, *chances):
    """That a brace joins each staff of its first system to the next."""
    staves = [replace(staff, braced=own) for staff, own in zip(page.systems[0].staves, chances, strict=True)]
    return with_system(page, 0, staves=staves)


def without(page, fields, systems):
    """With no `clefs`, say, at the starts of these systems."""
    for number in systems:
        first, *others = page.systems[number].bars
        page = with_system(page, number, bars=[replace(first, **{name: [] for name in fields}), *others])
    return page
