"""Small notes with no full-size note to lean on are not grace notes."""

from dataclasses import replace

from notula.reader.record import SeenEvent

BARELY_SMALL = 0.2  # log odds; still drawn small, but it costs next to nothing to give the note its time


def with_cue_notes(events: list[SeenEvent]) -> list[SeenEvent]:
    """One bar's events."""
    leaning = {event.staff for event in events if event.heads and event.smallness < 0 < event.presence}
    cued = {staff for staff in {e.staff for e in events if e.smallness > 0} - leaning if _is_a_cue(events, staff)}
    return [
        replace(event, smallness=BARELY_SMALL)
        if event.staff in cued and event.smallness > BARELY_SMALL and not event.slashed
        else event
        for event in events
    ]


def _is_a_cue(events: list[SeenEvent], staff: int) -> bool:
    """One small note beside a rest more likely leads into the next bar."""
    own = [event for event in events if event.staff == staff]
    notes = sum(bool(event.heads) for event in own)
    return notes > 1 or notes == len(own)
