"""Which frames of a recording hold the voice, and which are pauses with only the room in them."""

from dataclasses import dataclass

import numpy as np

from notula.voice.pitch import VOICED

_FEWEST_PERIODIC = 3  # frames in a row; noise reaches the threshold of voicing now and then, but not for long
_DEEPEST_DB = 25  # nothing this far under the voice's level counts as voice
_SHALLOWEST_DB = 10  # and a voice swells and fades by this much, whatever the background
_ABOVE_BACKGROUND_DB = 6
_GLIDE = 1 / 12  # octaves from one frame to the next
_SHORTEST_PAUSE = 8  # frames, 0.16 s; anything shorter is an onset, an ending or a break of the voice
_CONSONANT_REACH = 10  # frames, 0.2 s on each side of the voice


@dataclass(frozen=True)
class Voicing:
    """Masks of frames. Where no voice is found, nothing counts as a pause either."""

    voice: np.ndarray
    pauses: np.ndarray
    consonants: np.ndarray  # what stands out from a pause right beside the voice
    snr: float  # the voice's level over the pauses' in dB, or NaN without a pause


def find_voice(energy: np.ndarray, periodicity: np.ndarray, periods: np.ndarray) -> Voicing:
    """A stretch of voice is loud throughout, and periodic near both ends.

    Loudness rules out hum, and periodicity coughs and knocks. What lies between the ends stays in, however rough:
    that is what a hoarse voice is like.
    """
    nothing = np.zeros(len(energy), bool)
    periodic = _lasting(periodicity > VOICED, _FEWEST_PERIODIC)
    if not periodic.any():
        return Voicing(nothing, nothing, nothing, np.nan)

    level = _level(energy[periodic])
    voice = nothing.copy()
    for start, stop in runs(energy > _threshold(energy, level)):
        anchors = start + np.flatnonzero(periodic[start:stop])
        if len(anchors) >= _FEWEST_PERIODIC:
            voice[anchors[0] : anchors[-1] + 1] = True
    # The voice goes on into a rough start or end that is as loud as the rest, and into a fade at the same pitch.
    level_with = np.abs(energy - level) < _SHALLOWEST_DB
    faint = periodic & (energy > level - _DEEPEST_DB)
    same_pitch = np.abs(np.diff(np.log2(periods))) < _GLIDE
    voice = _spread(voice, (level_with[:-1] & level_with[1:]) | (faint[:-1] & faint[1:] & same_pitch))

    pauses = _lasting(~voice, _SHORTEST_PAUSE)
    if not voice.any() or not pauses.any():
        return Voicing(voice, nothing, nothing, np.nan)

    beside = widened(voice, _CONSONANT_REACH)
    far = pauses & ~beside
    if not far.any():  # the pauses are too short to tell the room from a consonant or a dying note
        return Voicing(voice, pauses, pauses, np.nan)
    background = float(np.median(energy[far]))
    consonants = pauses & beside & (energy > background + _ABOVE_BACKGROUND_DB)
    return Voicing(voice, pauses, consonants, level - background)


def runs(mask: np.ndarray) -> np.ndarray:
    """A row of (start, stop) for each stretch in which the mask is true."""
    return np.flatnonzero(np.diff(mask, prepend=False, append=False)).reshape(-1, 2)


def widened(mask: np.ndarray, reach: int) -> np.ndarray:
    return np.convolve(np.pad(mask, reach), np.ones(2 * reach + 1), "valid") > 0


def _lasting(mask: np.ndarray, fewest: int) -> np.ndarray:
    """The mask without its shorter stretches."""
    kept = np.zeros_like(mask)
    for start, stop in runs(mask):
        kept[start:stop] = stop - start >= fewest
    return kept


def _level(energy: np.ndarray) -> float:
    """The median by power and not by time, which minutes of faint hum do not pull down."""
    ordered = np.sort(energy)
    power = np.cumsum(10 ** (ordered / 10))
    return float(ordered[np.searchsorted(power, power[-1] / 2)])


def _threshold(energy: np.ndarray, level: float) -> float:
    quiet = energy[energy < level - _SHALLOWEST_DB]
    background = np.median(quiet) if len(quiet) >= _SHORTEST_PAUSE else -np.inf
    return float(np.clip(background + _ABOVE_BACKGROUND_DB, level - _DEEPEST_DB, level - _SHALLOWEST_DB))


def _spread(mask: np.ndarray, links: np.ndarray) -> np.ndarray:
    """The mask with every frame that is linked to it. Each link is between a frame and the next."""
    chains = np.concatenate([[0], np.cumsum(~links)])
    return np.isin(chains, chains[mask])
