"""The `notula` command. Expected errors become one line and an exit status here, and nowhere else."""

import sys
from typing import Annotated

import typer

from notula import __version__
from notula.cli import deeds, evaluate, graph, read, serve, staff, train, tunes, voice
from notula.cli.common import say
from notula.cli.threads import calm_libraries
from notula.errors import NotulaError, UsageError, describe

app = typer.Typer(add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command()(read.read)
app.command()(serve.serve)
app.command()(serve.review)
app.command()(evaluate.evaluate)
app.command()(train.train)
app.add_typer(tunes.app, name="tunes")
app.add_typer(staff.app, name="staff")
app.add_typer(graph.app, name="graph")
app.add_typer(deeds.app, name="deeds")
app.add_typer(voice.app, name="voice")


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"notula {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Read what collections hold. To turn sheet music into MusicXML: notula read song.pdf"""


def main() -> None:
    calm_libraries()
    try:
        app(prog_name="notula")
    except (NotulaError, OSError) as error:
        say(f"notula: {describe(error)}")
        sys.exit(2 if isinstance(error, UsageError) else 1)
