"""Which drum each head on a percussion staff stands for, by its line or space and its shape.

Editions differ, above all in where they put the hi-hat, so that is decided for the whole part. Drums go by their keys
in General MIDI.
"""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from notula.notation.heads import Drum
from notula.notation.marks import Fingering, Technique
from notula.reader.record import SeenEvent, SeenHead

_NAMES = {
    35: "Acoustic bass drum",
    36: "Bass drum",
    37: "Side stick",
    38: "Snare",
    39: "Hand clap",
    40: "Electric snare",
    41: "Low floor tom",
    42: "Closed hi-hat",
    43: "High floor tom",
    44: "Pedal hi-hat",
    45: "Low tom",
    46: "Open hi-hat",
    47: "Low-mid tom",
    48: "High-mid tom",
    49: "Crash cymbal",
    50: "High tom",
    51: "Ride cymbal",
    52: "Chinese cymbal",
    53: "Ride bell",
    54: "Tambourine",
    55: "Splash cymbal",
    56: "Cowbell",
    57: "Second crash cymbal",
    59: "Second ride cymbal",
    60: "High bongo",
    61: "Low bongo",
    63: "High conga",
    64: "Low conga",
    70: "Maracas",
    75: "Claves",
    76: "High wood block",
    77: "Low wood block",
    81: "Triangle",
}
_SNARE, _CLOSED_HI_HAT, _OPEN_HI_HAT, _CRASH, _RIDE_BELL, _COWBELL = 38, 42, 46, 49, 53, 56

# By step, as most method books and programs have them. The snare is in the third space.
_SKINS = {-4: 35, -3: 36, -2: 41, -1: 43, 0: 45, 1: _SNARE, 2: 47, 3: 48, 4: 50}
_METALS = {-5: 44, 1: 37, 2: 59, 3: _OPEN_HI_HAT, 4: 51, 5: _CRASH, 6: _CRASH, 7: 57, 8: 55, 9: 52}
_HI_HAT_STEPS = (5, 3)  # over the staff, or in its top space
_CROSSES = ("x", "cross", "circle-x")
_TRIANGLES = ("triangle", "inverted triangle")
_OPEN_MARKS = (Technique("harmonic"), Fingering(0))  # a small circle
# Programs draw a drum on one line only, so where two places would share a drum, the second gets one of these.
_SPARE_SKINS, _SPARE_METALS = (40, 50, 48, 47, 45, 43, 41, 35, 60, 61, 63, 64), (57, 55, 52, 59, 51, 53, 54, 70, 75, 81)

# A part of one instrument is known by its name. Some have a second, lower sound.
_BY_NAME = {
    r"bass drum|gran ?cassa|gro(ss|ß)e trommel|grosse caisse|bombo": (36,),
    r"snare|side drum|kleine trommel|caisse claire|rullante|\bcaja": (_SNARE,),
    r"clap|palmas|klatsch": (39,),
    r"tambourin|tamburin|tamburello|pandere": (54,),
    r"triang|triáng": (81,),
    r"tam.?tam|gong": (52,),
    r"cymbal|piatti|becken|platillos": (_CRASH,),
    r"cow ?bell|cencerro": (_COWBELL,),
    r"bongo": (60, 61),
    r"conga": (63, 64),
    r"maraca|shaker": (70,),
    r"claves": (75,),
    r"wood ?block|holzblock": (76, 77),
}


class _Stroke(NamedTuple):
    step: int
    shape: str
    open: bool  # it has a small circle over it


class DrumKit:
    def __init__(self, part_name: str, lines: int, events: Iterable[SeenEvent]) -> None:
        """`events` are all those of the part."""
        strokes = Counter(_stroke(event, head) for event in events if event.presence > 0 for head in event.heads)
        crosses = Counter[int]()
        for stroke, count in strokes.items():
            crosses[stroke.step] += count * (stroke.shape == "x")
        self._hi_hat = max(_HI_HAT_STEPS, key=crosses.__getitem__)
        named = (keys for pattern, keys in _BY_NAME.items() if re.search(pattern, part_name, re.IGNORECASE))
        self._only = next(named, (_SNARE,) if lines == 1 else ())
        self._usual_step = strokes.most_common(1)[0][0].step if strokes else 0
        self._steps: dict[int, int] = {}  # on which each key that is in use is drawn
        self._keys: dict[_Stroke, int] = {}
        for stroke, _ in strokes.most_common():  # the commonest have first choice
            self._key(stroke)

    def drum(self, event: SeenEvent, head: SeenHead) -> Drum:
        key = self._key(_stroke(event, head))
        return Drum(key, _NAMES[key])

    def _key(self, stroke: _Stroke) -> int:
        if stroke not in self._keys:
            wanted = self._likeliest(stroke)
            spares = _SPARE_METALS if stroke.shape in _CROSSES else _SPARE_SKINS
            free = (key for key in (wanted, *spares) if self._steps.get(key, stroke.step) == stroke.step)
            self._keys[stroke] = next(free, wanted)
            self._steps.setdefault(self._keys[stroke], stroke.step)
        return self._keys[stroke]

    def _likeliest(self, stroke: _Stroke) -> int:
        if self._only:
            return self._only[-1 if stroke.step < self._usual_step else 0]
        if stroke.shape == "diamond":
            return _RIDE_BELL
        if stroke.shape in _TRIANGLES:
            return _COWBELL
        # No skin is written over the staff, so a round head there is a cross in a circle.
        shape = "circle-x" if stroke.shape not in _CROSSES and stroke.step > max(_SKINS) else stroke.shape
        if shape in _CROSSES and stroke.step == self._hi_hat:
            return _OPEN_HI_HAT if stroke.open or shape == "circle-x" else _CLOSED_HI_HAT
        by_step = _METALS if shape in _CROSSES else _SKINS
        return by_step[min(by_step, key=lambda step: abs(step - stroke.step))]


def _stroke(event: SeenEvent, head: SeenHead) -> _Stroke:
    circled = head is event.heads[-1] and any(own.mark in _OPEN_MARKS for own in event.marks)
    return _Stroke(head.step, head.shape, circled)
