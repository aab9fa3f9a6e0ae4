"""What all commands share: messages, progress bars and the check for an extra."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from notula.errors import InputError
from notula.requests import require as require

if TYPE_CHECKING:
    from notula.tables import Cell

Force = Annotated[bool, typer.Option("--force", help="Replace existing files.")]


def say(message: str) -> None:
    """One line on standard error. File names may hold anything, so control characters are spelled out."""
    print("".join(c if c.isprintable() else ascii(c)[1:-1] for c in message), file=sys.stderr)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def free(path: Path, force: bool) -> Path:
    if path.exists() and not force:
        raise InputError(path, "exists already; --force replaces it")
    return path


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Gives a function of (done, total) that draws a bar on a terminal, and nothing elsewhere."""
    if not sys.stderr.isatty():
        yield lambda done, total: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeRemainingColumn

    name = TextColumn("{task.description}", markup=False)
    columns = name, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("".join(filter(str.isprintable, label)), total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


class Faults:
    """Reports each file that cannot be used, so that the others are done before the command fails."""

    def __init__(self) -> None:
        self.count = 0

    def __call__(self, error: InputError) -> None:
        say(f"notula: {error}")
        self.count += 1

    def finish(self) -> None:
        if self.count:
            raise typer.Exit(1)


def put_table(output: Path | None, columns: Sequence[str], rows: Iterable[Sequence["Cell"]]) -> None:
    """Into a file, or onto standard output."""
    from notula.tables import write_csv, write_table

    if output:
        write_table(output, columns, rows)
    else:
        write_csv(sys.stdout.buffer, columns, rows)
