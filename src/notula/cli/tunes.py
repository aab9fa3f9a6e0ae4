"""`notula tunes`"""

from pathlib import Path
from typing import Annotated

import typer

from notula.cli.common import Faults, counted, progress_bar, put_table, require, say

app = typer.Typer(no_args_is_help=True, help="Find a tune or its words in a collection of sheet music.")

_COLUMNS = ("file", "page", "bar", "part", "probability", "left", "top", "right", "bottom", "title")
_SHOWN, _WRITTEN = 20, 1000  # pages, unless a limit is given


@app.command()
def index(
    folder: Annotated[Path, typer.Argument(metavar="INDEX", help="A new folder, or an index to extend.")],
    inputs: Annotated[
        list[Path],
        typer.Argument(metavar="INPUT...", readable=False, help="Scans, scores, .notula files, or folders of these."),
    ],
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, help="Pages read at once.  [default: one a core]")
    ] = None,
    cluster: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
) -> None:
    """Build or extend an index of tunes. Files that have not changed are passed over."""
    from notula.tunes.index import update_index

    if cluster:
        require("cluster", "distributed")
    faults = Faults()
    with progress_bar("Indexing") as progress:
        update = update_index(folder, inputs, jobs=jobs, cluster=cluster, on_error=faults, progress=progress)
    if not faults.count or update.read or update.unchanged:
        counts = {"unchanged": update.unchanged, "without music": update.without_music, "removed": update.removed}
        remarks = [f"{counted(update.read, 'file')} read", *(f"{n} {what}" for what, n in counts.items() if n)]
        say(f"{folder}: {', '.join(remarks)}; {counted(update.pages, 'page')} in all")
    faults.finish()


@app.command()
def search(
    folder: Annotated[Path, typer.Argument(metavar="INDEX", help="An index from `notula tunes index`.")],
    query: Annotated[
        list[str], typer.Argument(help='Notes, as in "G4 A4 B4 G4 D5"; or a MIDI file, a MusicXML file or a picture.')
    ],
    words: Annotated[bool, typer.Option("--words", help="Search lyrics and titles instead.")] = False,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="A table to write: .csv, .tsv or .xlsx.")
    ] = None,
    limit: Annotated[
        int | None, typer.Option(min=1, help=f"The most pages to give.  [default: {_SHOWN}, with -o {_WRITTEN}]")
    ] = None,
) -> None:
    """Find the pages that hold a phrase, in any key, the likeliest first."""
    from notula.tables import check_output
    from notula.tunes.phrase import MOST_NOTES, read_phrase
    from notula.tunes.search import TuneIndex

    if output:
        check_output(output)
        if output.suffix.lower() == ".xlsx":
            require("deeds", "openpyxl")
    opened, text, most = TuneIndex(folder), " ".join(query), limit or (_WRITTEN if output else _SHOWN)
    if words:
        hits, complete = opened.search_words(text, limit=most + 1)
    else:
        if (phrase := read_phrase(text)).left_out:
            say(f"only the first {MOST_NOTES} notes are searched for")
        hits, complete = opened.search(phrase, limit=most + 1)
    put_table(output, _COLUMNS, ([*hit[:5], *(hit.box or [None] * 4), hit.title] for hit in hits[:most]))
    say(f"the first {counted(most, 'page')}; --limit gives more" if hits[most:] else counted(len(hits), "page"))
    if not complete:
        say(f"too many places are like this to look at them all; give more {'words' if words else 'notes'}")
