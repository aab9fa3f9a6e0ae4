"""The one entry point for writing a score as a user asks: arranged, printed or played."""

import re
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from typing import IO, NamedTuple

from notula.files import replacing
from notula.notation.arranging.arrange import arrange
from notula.notation.arranging.parts import choose_parts
from notula.notation.formats import WRITERS
from notula.notation.midi import write_midi
from notula.notation.options import AUDIO_SUFFIXES, MIDI_SUFFIXES, OutputOptions, parse_tempo
from notula.notation.playing.performance import Performance, perform
from notula.notation.score_data import ScoreData
from notula.notation.warning import ScoreWarning
from notula.requests import check_suffix

Opener = Callable[[Path], AbstractContextManager[IO[bytes]]]  # gives the file that is to become this path

_SOFT = 0.25  # the volume of the other voices in a practice track: 12 decibels down
_LONGEST_NAME = 40  # letters of a part's name that go into a file's


class Exported(NamedTuple):
    paths: list[Path]  # the one that was asked for, and then any practice tracks
    warnings: list[ScoreWarning]  # only those that arose here; the score's own are not repeated


def export(score: ScoreData, path: Path, options: OutputOptions, open_file: Opener = replacing) -> Exported:
    """Write the format that the suffix names, replacing any such file. Practice tracks go beside it."""
    suffix = path.suffix.lower()
    check_suffix(path)
    options.check_format(suffix)
    arranged = arrange(score, options)
    warnings = arranged.warnings[len(score.warnings) :]
    if suffix in AUDIO_SUFFIXES:
        return Exported(_record(arranged, path, options, open_file), warnings)
    with open_file(path) as file:
        if suffix == ".pdf":
            from notula.notation.pdf.document import write_pdf  # its libraries take a while to import

            warnings += write_pdf(arranged, file, options.paper)
        elif suffix in MIDI_SUFFIXES:
            write_midi(arranged, play(arranged, options), file)
        else:
            WRITERS[suffix](arranged, file)
    return Exported([path], warnings)


def play(arranged: ScoreData, options: OutputOptions) -> Performance:
    tempo = None if options.tempo is None else parse_tempo(str(options.tempo))
    return perform(arranged, chords=options.chords, tempo=tempo)


def _practice_tracks(arranged: ScoreData, path: Path, options: OutputOptions) -> dict[Path, int]:
    """Each track's file, such as `hymn.Alto.mp3`, with the index of the part that it brings out."""
    chosen = choose_parts(arranged, options.parts) if options.parts else range(len(arranged.parts))
    names = ["-".join(re.findall(r"[\w#]+", part.name))[:_LONGEST_NAME] or "Part" for part in arranged.parts]
    folded = [name.casefold() for name in names]
    if len(set(folded)) < len(folded):
        names = [f"{name}-{number}" for number, name in enumerate(names, 1)]
    return {path.with_name(f"{path.stem}.{names[index]}{path.suffix}"): index for index in chosen}


def _record(arranged: ScoreData, path: Path, options: OutputOptions, open_file: Opener) -> list[Path]:
    from notula.notation.audio.mixing import Mix, write_audio  # needs the audio extra

    performance = play(arranged, options)
    tracks = range(len(performance.tracks))
    volumes = {path: [1.0 for _ in tracks]}
    if options.practice:
        for own, part in _practice_tracks(arranged, path, options).items():
            volumes[own] = [1.0 if track == part else _SOFT for track in tracks]
    with ExitStack() as stack:
        mixes = [Mix(stack.enter_context(open_file(own)), levels) for own, levels in volumes.items()]
        write_audio(performance, mixes, path.suffix.lower())
    return list(volumes)
