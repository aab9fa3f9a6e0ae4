"""How a request asks for a score to be written: the command's options, as parameters or as form fields."""

from enum import StrEnum
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from pydantic import TypeAdapter, ValidationError

from notula.corrections import archive
from notula.errors import UsageError
from notula.notation.options import OutputOptions

_OPTIONS = TypeAdapter(OutputOptions)
_SINGLE = ("transpose", "to_key", "to_instrument", "voices", "paper", "tempo", "chords", "practice")
_LONGEST = 200  # characters in a value
_MOST_PARTS = 200


class Format(StrEnum):
    MUSICXML = "musicxml"
    MXL = "mxl"
    MID = "mid"
    MIDI = "midi"
    MEI = "mei"
    JSON = "json"
    PDF = "pdf"
    WAV = "wav"
    MP3 = "mp3"


def _described(
    transpose: Annotated[str | None, Query(description="An interval such as -m3, or semitones.")] = None,
    to_key: Annotated[str | None, Query(description="Such as Eb, or F%23m for F sharp minor.")] = None,
    to_instrument: Annotated[str | None, Query(description="Such as Bb trumpet.")] = None,
    voices: Annotated[bool, Query(description="One staff for each voice.")] = False,
    part: Annotated[list[str] | None, Query(description="Only these, by name or number.")] = None,
    paper: Annotated[str, Query(description="Of a PDF: a4 or letter.")] = "a4",
    tempo: Annotated[str | None, Query(description="Of audio and MIDI: beats a minute, or 75%25 for a share.")] = None,
    chords: Annotated[bool, Query(description="Play chord symbols where nothing else accompanies.")] = True,
    practice: Annotated[bool, Query(description="A ZIP of the whole, and of a track for each voice.")] = False,
) -> None:
    """Only puts the options into the OpenAPI description."""


async def _wishes(request: Request, _: Annotated[None, Depends(_described)]) -> dict[str, Any]:
    """Those that were given, under their names in `OutputOptions`. `to-key` will do, as in the command."""
    form = (await request.form()).multi_items() if request.method == "POST" else []
    given = [
        (name.replace("-", "_"), value)
        for name, value in (*form, *request.query_params.multi_items())
        if isinstance(value, str) and value
    ]
    wishes: dict[str, Any] = {name: value for name, value in given if name in _SINGLE}
    parts = [value for name, value in given if name in ("part", "parts")]
    if len(parts) > _MOST_PARTS or any(len(value) > _LONGEST for value in (*wishes.values(), *parts)):
        raise UsageError(f"an option has {_LONGEST} characters at most, and {_MOST_PARTS} parts can be named")
    if "paper" in wishes:
        wishes["paper"] = wishes["paper"].lower()
    return wishes | ({"parts": parts} if parts else {})


Wishes = Annotated[dict[str, Any], Depends(_wishes)]


def options_of(wishes: dict[str, Any], kind: str | None = None) -> OutputOptions:
    """Raises `UsageError` for a bad wish, and for one that this format could only pass over."""
    if f".{kind}" == archive.SUFFIX and wishes:
        raise UsageError("a saved reading keeps the music as it is printed, so it takes no options")
    try:
        options = _OPTIONS.validate_python(wishes)
    except ValidationError as error:
        first = error.errors()[0]
        cause = first.get("ctx", {}).get("error") or f"{first['loc'][0]}: {first['msg']}"
        raise UsageError(str(cause)) from None
    if kind:
        options.check_format(f".{kind}")
    return options
