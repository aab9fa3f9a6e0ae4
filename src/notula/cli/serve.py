"""`notula serve` and `notula review`"""

from pathlib import Path
from typing import Annotated

import typer

from notula.cli.common import require, say

_PORT = 8440
_FOLDER = Path("~/Notula")

Port = Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")]
Host = Annotated[str, typer.Option(metavar="ADDRESS", help="Any but loopback needs the token that is then printed.")]
Folder = Annotated[Path, typer.Option(envvar="NOTULA_FOLDER", help="Where scores and corrections are kept.")]
NoBrowser = Annotated[bool, typer.Option("--no-browser", help="Only print the page's address.")]


def serve(
    port: Port = _PORT, host: Host = "127.0.0.1", folder: Folder = _FOLDER, no_browser: NoBrowser = False
) -> None:
    """Open the page for reading, checking and correcting scores."""
    review([], port, host, folder, no_browser)


def review(
    files: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", readable=False, help="A PDF, images, a .notula file or a graph in JSON."),
    ],
    port: Port = _PORT,
    host: Host = "127.0.0.1",
    folder: Folder = _FOLDER,
    no_browser: NoBrowser = False,
) -> None:
    """Open that page on a scan or a saved reading."""
    require("serve", "fastapi", "filelock", "python_multipart", "uvicorn")
    from notula.files import natural_order
    from notula.review.server import run

    files = sorted(files, key=natural_order)
    run(files, folder=folder.expanduser(), host=host, port=port, browser=not no_browser, say=say)
