"""A batch's manifest as a page to look at, the worst first."""

import base64
from html import escape
from urllib.parse import quote

from notula.batch.manifest import Entry, Manifest
from notula.files import replacing

NAME = "notula-summary.html"
_MOST_ROWS = 500
_MOST_BARS = 30
_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<title>Notula: what was read</title>
<style>
body { font: 15px/1.45 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; color: #222 }
table { border-collapse: collapse; width: 100% }
th, td { text-align: left; vertical-align: top; padding: .6rem; border-top: 1px solid #ddd; overflow-wrap: anywhere }
th { white-space: nowrap } img { width: 120px; border: 1px solid #ccc } .failed { color: #a12020 }
</style>
<h1>What was read</h1>
"""


def write_summary(manifest: Manifest) -> None:
    entries = sorted(manifest.entries.values(), key=_badness, reverse=True)
    read = [entry for entry in entries if entry["status"] == "read"]
    pages, bars = (sum(entry[name] for entry in read) for name in ("pages", "bars"))
    doubtful = sum(len(entry["doubtful_bars"]) for entry in read)
    lines = [
        _HEAD,
        f"<p>Files read: {len(read):,}. Failed: {len(entries) - len(read):,}. Pages: {pages:,}. Bars: {bars:,}, "
        f"of which to check: {doubtful:,}.</p>",
        f"<p>These are the worst {_MOST_ROWS}; the manifest has them all.</p>" * (len(entries) > _MOST_ROWS),
        "<table><tr><th>Worst page<th>Input<th>Pages<th>Bars<th>Likely wrong<th>Bars to check",
        *(_row(manifest, entry) for entry in entries[:_MOST_ROWS]),
        "</table></html>",
    ]
    with replacing(manifest.folder / NAME) as file:
        file.write("\n".join(lines).encode(errors="replace"))


def _badness(entry: Entry) -> float:
    return 2.0 if entry["status"] != "read" else entry["expected_wrong_bars"] / entry["bars"]


def _row(manifest: Manifest, entry: Entry) -> str:
    name = escape(entry["input"])
    if entry["status"] != "read":
        return f'<tr class="failed"><td>Failed<td>{name}<td colspan="4">{escape(entry["cause"])}'
    picture = manifest.thumbnail(entry["result"])
    image = (
        f'<img alt="" src="data:image/jpeg;base64,{base64.b64encode(picture.read_bytes()).decode()}">'
        if picture.exists()
        else ""
    )
    link = quote(next(iter(entry["files"])), errors="surrogateescape")
    bars = ", ".join(map(str, entry["doubtful_bars"][:_MOST_BARS])) + ", ..." * (
        len(entry["doubtful_bars"]) > _MOST_BARS
    )
    cells = image, f'<a href="./{link}">{name}</a>', entry["pages"], entry["bars"], f"{_badness(entry):.0%}", bars
    return "<tr>" + "".join(f"<td>{cell}" for cell in cells)
