"""Give each part a MIDI channel on which it keeps its sound, however many parts there are.

A port has 15 channels for pitched sounds, and further parts go on further ports. Many players ignore ports, so parts
that meet on one channel are chosen to have the same program, as far as that goes.
"""

from collections import Counter
from typing import NamedTuple

DRUM_CHANNEL = 9  # counted from 0
_PITCHED_CHANNELS = [channel for channel in range(16) if channel != DRUM_CHANNEL]


class Outlet(NamedTuple):
    port: int
    channel: int
    contested: bool = False  # another port has another program on this channel


def assign_outlets(programs: list[int]) -> list[Outlet]:
    """An outlet for each program, where 0 is drums."""
    free = list(_PITCHED_CHANNELS)
    spare = len(free) - len(set(programs) - {0})  # channels left once each sound has one
    first_channel: dict[int, int] = {}
    users: Counter[int] = Counter()
    outlets = []
    for program in programs:
        if not program:
            outlets.append(Outlet(0, DRUM_CHANNEL))
            continue
        if program not in first_channel:
            channel = first_channel[program] = free.pop(0) if free else min(_PITCHED_CHANNELS, key=users.__getitem__)
        elif spare > 0:
            channel, spare = free.pop(0), spare - 1
        else:
            channel = first_channel[program]
        outlets.append(Outlet(users[channel], channel))
        users[channel] += 1
    sounds = Counter(channel for channel, _ in {(o.channel, p) for o, p in zip(outlets, programs, strict=True)})
    return [outlet._replace(contested=sounds[outlet.channel] > 1) for outlet in outlets]
