"""What else a head's pitch may be. Suggestions and the search for tunes both go by these."""

import math

from notula.notation.vocabulary import ACCIDENTALS, MAX_STEP
from notula.reader.layout.staves import SystemSymbol
from notula.reader.record import Glyph, OtherPitch

_FAINTEST = 0.004  # a chance
_MOST = 3
_PLACE_ERROR = 0.35  # in steps
_TEMPER = 0.8  # the detector is too sure of an accidental's kind
_KINDS = (None, *ACCIDENTALS)  # as the detector's labels go


def other_pitches(head: SystemSymbol, accidental: Glyph | None) -> tuple[OtherPitch, ...]:
    """The likeliest first."""
    taken = accidental.kind if accidental else None
    chances = head.spread("accidental").tolist()
    if not accidental and head.step_risk <= _FAINTEST and max(chances[1:]) ** _TEMPER <= _FAINTEST:  # as most are
        return ()
    others = [OtherPitch(0, kind, own**_TEMPER) for kind, own in zip(_KINDS, chances, strict=False) if kind != taken]
    if accidental:
        others[0] = others[0]._replace(chance=max(others[0].chance, (1 - accidental.probability) / 2))
    if head.step_risk > _FAINTEST and abs(head.step) < MAX_STEP:
        odds = {steps: _odds_of_step(head, head.step + steps) for steps in (1, -1)}
        others += [OtherPitch(steps, taken, head.step_risk * own / sum(odds.values())) for steps, own in odds.items()]
    likely = sorted((own for own in others if own.chance > _FAINTEST), key=lambda own: -own.chance)
    return tuple(own._replace(chance=round(min(own.chance, 0.5), 3)) for own in likely[:_MOST])


def _odds_of_step(head: SystemSymbol, step: int) -> float:
    by_place = math.exp(-(((2 * head.height - step) / _PLACE_ERROR) ** 2) / 4)
    return math.sqrt(head.chance("step", step)) * by_place + 1e-12
