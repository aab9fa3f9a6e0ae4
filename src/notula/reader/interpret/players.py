"""Who plays each part: its instrument or voice, by its name and failing that by its company and its look."""

from notula.notation.instruments import DRUMS, VOICE, Name, read_name
from notula.notation.music import Clef, Part, Pitch
from notula.notation.target_instruments import find_instrument
from notula.reader.interpret.looks import Look
from notula.reader.interpret.parts import Lineup

_VOICES_BY_INITIAL = {"S": "soprano", "A": "alto", "T": "tenor", "B": "bass"}
_MEN = ("voice.tenor", "voice.baritone", "voice.bass")
_AT_PITCH = -4.0  # steps above the middle line; a man's part that lies lower on a treble staff sounds as written
_TUBA = -3.0  # and a bass part that lies lower on a bass staff does too
# Names of voices that are also those of instruments: what each means, beside an instrument of which kind.
_NAMESAKES = [
    ("voice.alto", "strings.violin", "viola"),
    ("voice.alto", "wind.reed.saxophone", "alto sax"),
    ("voice.tenor", "wind.reed.saxophone", "tenor sax"),
    ("voice.baritone", "brass.", "baritone horn"),
    ("voice.bass", "strings.cello", "contrabass"),
    ("voice.bass", "pluck.guitar", "bass guitar"),
    ("voice.bass", "drum.group", "bass guitar"),
]
_TWO_VOICES = (1.45, 2.2)  # notes that start together on a hymn's staff, on average
_FEWEST_NOTES = 12  # to judge a range by
_STRAIN = 2  # semitones at either end of a voice's range
_ORGAN_STAVES = 3
_SOLE_BRACE = 0.5


def find_players(lineup: Lineup) -> list[Name]:
    """For each part."""
    tracks = [lineup.tracks_of(part) for part in range(len(lineup.staff_counts))]
    printed = [read_name(part_name(lineup, part)) for part in range(len(tracks))]
    hymn = _is_a_hymn(lineup)
    players = []
    for part, (own, name) in enumerate(zip(tracks, printed, strict=True)):
        looks = [lineup.looks[track] for track in own]
        if name.instrument:
            players.append(_by_name(name, looks, printed))
        elif hymn:
            players.append(read_name("choir"))
        elif len(own) == 1:
            players.append(_singer(lineup, own[0], part_name(lineup, part)))
        else:
            has_pedals = len(own) == _ORGAN_STAVES and looks[-1].mean("brace_above") < _SOLE_BRACE
            players.append(read_name("organ") if has_pedals else name)
    return players


def part_name(lineup: Lineup, part: int) -> str:
    return next(filter(None, (lineup.names[track] for track in lineup.tracks_of(part))), "")


def reads_an_octave_down(player: Name, look: Look) -> bool:
    """In the treble clef, whether or not an 8 stands under it. A few prints give men's voices at pitch."""
    return player.sound == "pluck.guitar" or (player.sound in _MEN and look.height > _AT_PITCH)


def strays_from_its_range(part: Part, look: Look, clef: Clef) -> str | None:
    """ "high" or "low", if even its average note is at the edge of what the player can reach."""
    if not part.sound or part.program == DRUMS or part.staves > 1 or look.totals["heads"] < _FEWEST_NOTES:
        return None
    name = part.sound.partition("voice.")[2] or part.name
    if len(look.clefs) > 1 or read_name(name).sound != part.sound:
        return None
    player = find_instrument(name)
    average = Pitch(round(clef.middle + look.height)).midi + part.transposition[1]
    edge = _STRAIN * (part.program == VOICE)
    return "high" if average > player.highest - edge else "low" if average < player.lowest + edge else None


def _by_name(name: Name, looks: list[Look], others: list[Name]) -> Name:
    """A voice's name with no words under it may mean an instrument, unless there is a soprano too."""
    if looks[0].sung:
        return read_name("voice") if len(looks) == 1 and name.sound.startswith("keyboard.") else name
    if name.sound == "voice.bass" and len(others) == 1:
        return read_name("tuba" if looks[0].height < _TUBA else "contrabass")
    if not any(other.sound == "voice.soprano" for other in others):
        for voice, neighbour, instrument in _NAMESAKES:
            if name.sound == voice and any(other.sound.startswith(neighbour) for other in others):
                return name._replace(instrument=read_name(instrument).instrument)
    return name


def _singer(lineup: Lineup, track: int, name: str) -> Name:
    """For a staff whose name says no instrument. It is no singer unless it has words."""
    if not lineup.looks[track].sung:
        return read_name(name)
    initial = name.rstrip(" .12I")
    return read_name(
        _VOICES_BY_INITIAL.get(initial) or ("tenor" if _lies_like_a_tenor(lineup.looks, track) else "voice")
    )


def _lies_like_a_tenor(looks: list[Look], track: int) -> bool:
    """Voices are printed from high to low. So in a choir, one that is written above the altos sounds an octave down."""
    choir = [look for look in looks if look.sung]
    place = choir.index(looks[track])
    if place < 2 or choir[-1].clef_sign != "F" or any(look.clef_sign != "G" for look in choir[: place + 1]):
        return False
    return looks[track].height > min(look.height for look in choir[:place]) + 1


def _is_a_hymn(lineup: Lineup) -> bool:
    """Four voices on two staves. With a brace and no words, it is a keyboard's chorale."""
    if [look.clef_sign for look in lineup.looks] != ["G", "F"]:
        return False
    fewest, most = _TWO_VOICES
    in_four_voices = all(fewest < look.thickness < most for look in lineup.looks)
    braced = len(lineup.staff_counts) == 1
    return in_four_voices and (not braced or any(look.sung for look in lineup.looks))
