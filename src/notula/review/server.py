"""Run the application on a port."""

import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote

import uvicorn

from notula.errors import InputError, NotulaError, UsageError
from notula.review.app import create_app
from notula.review.graph_file import sources_of
from notula.review.guard import Access, is_loopback
from notula.review.library import Library
from notula.review.limits import Limits
from notula.review.workspace import Upload, Workspace

_SHORTEST_TOKEN = 16
_DOCUMENTS = (".pdf", ".zip", ".cbz", ".notula")  # each is a whole score; static/upload.js has the same list


def run(files: list[Path], *, folder: Path, host: str, port: int, browser: bool, say: Callable[[str], None]) -> None:
    """Serve until interrupted, starting on these files if there are any."""
    token = os.environ.get("NOTULA_TOKEN") or (None if is_loopback(host) else secrets.token_urlsafe(24))
    if token and len(token) < _SHORTEST_TOKEN:
        raise UsageError(f"NOTULA_TOKEN needs at least {_SHORTEST_TOKEN} characters")
    graph = len(files) == 1 and files[0].suffix.lower() == ".json"
    files, pages = sources_of(files[0]) if graph else (files, None)
    with closing(Workspace(folder, Limits())) as workspace, _listen(host, port) as listener:
        library = Library(workspace)
        groups = [files] if graph else _scores_among(files)
        added = [library.add(_opened(group), pages) for group in groups]
        score = f"#{added[0].id}" if len(added) == 1 else ""
        name = socket.gethostname() if host in ("0.0.0.0", "::") else f"[{host}]" if ":" in host else host
        link = f"http://{name}:{listener.getsockname()[1]}/{f'?token={quote(token)}' if token else ''}{score}"
        app = create_app(library, Access(host, token))
        say(f"Notula is at {link} and keeps its scores in {folder}. Ctrl+C stops it.")
        if browser:
            threading.Thread(target=webbrowser.open, args=(link,), daemon=True).start()
        config = uvicorn.Config(app, log_level="warning", ws="none", proxy_headers=False, timeout_graceful_shutdown=3)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _scores_among(files: list[Path]) -> list[list[Path]]:
    """Each document is a score, and the pictures together are one."""
    documents = [[path] for path in files if path.suffix.lower() in _DOCUMENTS]
    pictures = [path for path in files if path.suffix.lower() not in _DOCUMENTS]
    return [*documents, pictures] if pictures else documents


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        cause = (error.strerror or "").partition(" (")[0].lower()
        raise NotulaError(f"cannot listen on {host}, port {port}: {cause}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer's body waits 40 ms
    return listener


def _opened(files: list[Path]) -> Iterator[Upload]:
    for path in files:
        if not path.is_file():
            raise InputError(path, "not a file" if path.exists() else "no such file")
        with path.open("rb") as file:
            yield path.name, file
