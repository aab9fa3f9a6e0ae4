"""A batch's manifest as a page to look at, the worst first."""

import base64
from html import escape
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from notula.batch.jobs import Plan
from notula.batch.manifest import Entry, Manifest, facts_of
from notula.files import replacing

NAME = "notula-summary.html"
_MOST_ROWS = 500
_MOST_LISTED = 30  # bars or warnings in a row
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


def write_summary(manifest: Manifest, plan: Plan) -> None:
    entries = sorted(manifest.entries.values(), key=_badness, reverse=True)
    read = [facts_of(entry) for entry in entries if entry["status"] == "read"]
    damaged = sum(bool(facts.damaged_pages) for facts in read)
    lines = [
        _HEAD,
        f"<p>Files read: {len(read):,}, of which with warnings: {sum(bool(facts.warnings) for facts in read):,}, "
        f"and with damaged pages: {damaged:,}. Failed: {len(entries) - len(read) + len(plan.failures):,}. "
        f"Pages: {sum(facts.pages for facts in read):,}. Bars: {sum(facts.bars for facts in read):,}, "
        f"of which to check: {sum(len(facts.doubtful_bars) for facts in read):,}.</p>",
    ]
    if len(entries) > _MOST_ROWS:
        lines.append(f"<p>These are the worst {_MOST_ROWS}; the manifest has them all.</p>")
    lines.append("<table><tr><th>Worst page<th>Input<th>Pages<th>Bars<th>Likely wrong<th>Bars to check")
    lines += [_failed_row(str(failure.source), failure.cause) for failure in plan.failures]
    lines += [_row(manifest, entry) for entry in entries[:_MOST_ROWS]]
    lines.append("</table>")
    if plan.left_out:
        lines.append(f"<h2>Left out of the last run: {len(plan.left_out):,}</h2>")
        lines.append(_list([f"{own.path}, {own.reason}" for own in plan.left_out], _MOST_ROWS))
    with replacing(manifest.folder / NAME) as file:
        file.write("\n".join([*lines, "</html>"]).encode(errors="replace"))


class _Badness(NamedTuple):
    """Compared field by field."""

    failed: bool
    damaged: bool = False
    music_lost: bool = False
    share_wrong: float = 0


def _badness(entry: Entry) -> _Badness:
    if entry["status"] != "read":
        return _Badness(failed=True)
    facts = facts_of(entry)
    music_lost = any(warning.kind != "skipped_page" for warning in facts.warnings)
    return _Badness(False, bool(facts.damaged_pages), music_lost, facts.expected_wrong_bars / facts.bars)


def _failed_row(name: str, cause: str) -> str:
    return f'<tr class="failed"><td>Failed<td>{escape(name)}<td colspan="4">{escape(cause)}'


def _row(manifest: Manifest, entry: Entry) -> str:
    if entry["status"] != "read":
        return _failed_row(entry["input"], entry["cause"])
    facts = facts_of(entry)
    link = quote(next(iter(entry["files"])), errors="surrogateescape")
    name = f'<a href="./{link}">{escape(entry["input"])}</a>'
    worst_first = sorted(facts.warnings, key=lambda warning: not warning.is_error)
    warnings = _list([warning.message for warning in worst_first], _MOST_LISTED)
    bars = ", ".join(map(str, facts.doubtful_bars[:_MOST_LISTED]))
    if len(facts.doubtful_bars) > _MOST_LISTED:
        bars += ", ..."
    share_wrong = f"{_badness(entry).share_wrong:.0%}"
    cells = _image(manifest.thumbnail(entry["result"])), name + warnings, facts.pages, facts.bars, share_wrong, bars
    return ('<tr class="failed">' if facts.damaged_pages else "<tr>") + "".join(f"<td>{cell}" for cell in cells)


def _image(jpeg: Path) -> str:
    if not jpeg.exists() or not jpeg.stat().st_size:
        return ""
    return f'<img alt="" src="data:image/jpeg;base64,{base64.b64encode(jpeg.read_bytes()).decode()}">'


def _list(items: list[str], most: int) -> str:
    if len(items) > most:
        items = [*items[:most], f"and {len(items) - most:,} more"]
    return "<ul>" + "".join(f"<li>{escape(item)}" for item in items) + "</ul>" if items else ""
