"""The options of `notula read` that arrange, print and play the score."""

from enum import StrEnum
from typing import Annotated

import typer


class Format(StrEnum):
    MUSICXML = "musicxml"
    MXL = "mxl"
    MID = "mid"
    MEI = "mei"
    JSON = "json"
    PDF = "pdf"
    WAV = "wav"
    MP3 = "mp3"


Transpose = Annotated[
    str | None, typer.Option(metavar="-m3", help="Move by an interval (M2, -m3, P5, -P8) or by semitones (-3).")
]
ToKey = Annotated[str | None, typer.Option(metavar="Eb", help="Move to this key, by the shorter way.")]
ToInstrument = Annotated[
    str | None, typer.Option(metavar="NAME", help='Write the same sounds for an instrument, such as "Bb trumpet".')
]
Voices = Annotated[bool, typer.Option("--voices", help="Give each voice of a closed score its own staff and words.")]
Parts = Annotated[
    list[str] | None, typer.Option("--part", metavar="NAME", help="Keep only this part, by name or number. Repeatable.")
]
Paper = Annotated[str, typer.Option(metavar="a4|letter", help="The size of a PDF's pages.")]
Practice = Annotated[
    bool, typer.Option("--practice", help="Record the whole, and a track for each voice with the others soft.")
]
Tempo = Annotated[
    str | None,
    typer.Option(metavar="90|75%", help="Beats a minute, or a share of the written tempo, for audio and MIDI."),
]
Chords = Annotated[bool, typer.Option(help="Play the chord symbols where nothing else accompanies.")]
