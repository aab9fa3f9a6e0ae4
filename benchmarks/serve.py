"""Measure `notula serve`, on a server of its own on loopback. Needs httpx and psutil.

python benchmarks/serve.py load       several clients at once, against `notula read` on the same files
python benchmarks/serve.py correct    the time that a correction takes on a long score
python benchmarks/serve.py use        playing, transposing and downloading it
python benchmarks/serve.py library    listing and searching many scores of one page
"""

import argparse
import random
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import httpx
import psutil
import pypdfium2

from notula.corrections.folder import Contents, Folder, PagePlace

SONG = Path(__file__).parent.parent / "examples" / "song.pdf"
NOTULA = [sys.executable, "-m", "notula"]
MOST_PAGES, MOST_CLIENTS, PATIENCE = 1000, 16, 1800
USES = (
    *("playback", "playback?transpose=M2", "sheets?transpose=M2", "download", "download?transpose=M2"),
    *(f"download?format={suffix}" for suffix in ("mid", "mei", "pdf", "mp3", "notula")),
)


@contextmanager
def server(folder):
    command = [*NOTULA, "serve", "--no-browser", "--port", "0", "--folder", folder]
    process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
    try:
        link = re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
        with httpx.Client(base_url=link, timeout=PATIENCE, trust_env=False) as client:
            yield client, psutil.Process(process.pid)
    finally:
        process.terminate()
        print(process.communicate(timeout=60)[1], end="", file=sys.stderr)


def total(process, measure):
    """Over a process and its workers."""
    found = 0
    for member in [process, *process.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            found += measure(member)
    return found


def processor_seconds(process):
    return total(process, lambda member: sum(member.cpu_times()[:2]))


def load(options, work):
    files = [work / "in" / f"{i}.pdf" for i in range(options.pages // options.each)]
    (work / "in").mkdir()
    source = pypdfium2.PdfDocument(options.source)
    for path in files:
        pdf = pypdfium2.PdfDocument.new()
        pdf.import_pages(source, [0] * options.each)
        pdf.save(path)
    pages = len(files) * options.each

    start = time.perf_counter()
    subprocess.run(
        [*NOTULA, "read", work / "in", "-o", work / "out"], check=True, capture_output=True, timeout=PATIENCE
    )
    command_rate = pages / (time.perf_counter() - start)

    start = time.perf_counter()  # both rates include starting up and loading the models
    with server(work / "served") as (client, process), ThreadPoolExecutor(options.clients) as clients:

        def send(path):
            response = client.post("/api/read", files={"file": (path.name, path.read_bytes())})
            return response.content == (work / "out" / f"{path.stem}.musicxml").read_bytes()

        answers, memory, waits = [clients.submit(send, path) for path in files], [], []
        while wait(answers, timeout=0.5).not_done:
            memory.append(total(process, lambda member: member.memory_info().rss) / 1e6)
            waits.append(client.get("/api/scores").elapsed.total_seconds())
        rate = pages / (time.perf_counter() - start)
    failures = sum(bool(answer.exception()) or not answer.result() for answer in answers)
    peaks = [max(memory[len(memory) * i // 4 : len(memory) * (i + 1) // 4], default=0) for i in range(4)]
    print(f"{options.clients} clients, {len(files)} requests, {pages} pages: {failures} failed or differed")
    print(f"pages a second: server {rate:.2f}, command line {command_rate:.2f}, ratio {rate / command_rate:.0%}")
    print(f"peak memory in each quarter of the run, MB: {', '.join(f'{peak:.0f}' for peak in peaks)}")
    print(f"a small request meanwhile, ms: median {1e3 * statistics.median(waits):.0f}, worst {1e3 * max(waits):.0f}")
    return failures


def repeat_page(folder, pages):
    """Make a one-page reading as long as this."""
    page = folder.page(1)
    for number in range(2, pages + 1):
        record = replace(page.record, page=page.record.page._replace(number=number))
        folder.save_page(page.model_copy(update={"record": record}))
        for system in range(len(page.crops)):
            folder.picture_file(number, system).hardlink_to(folder.picture_file(1, system))
    folder.save(Contents(names=folder.contents().names, sheets=[PagePlace(0, 0, n + 1) for n in range(pages)]))


def add_score(client, source):
    """Its address, once its first page has been read."""
    files = {"file": (source.name, source.read_bytes())}
    score = f"/api/scores/{client.post('/api/scores?pages=1', files=files).json()['id']}"
    while client.get(score).json()["state"] == "reading":
        time.sleep(0.2)
    return score


def time_request(process, request):
    """Its answer, and the milliseconds that it took by the clock and of processor."""
    spent, start = processor_seconds(process), time.perf_counter()
    result = request()
    return result, (1e3 * (time.perf_counter() - start), 1e3 * (processor_seconds(process) - spent))


def report(process, name, request):
    answer, times = time_request(process, request)
    print("{:40}{:8.0f} ms ({:.0f} of processor)".format(name, *times), flush=True)
    return answer


def use(options, work):
    with server(work) as (client, process):
        score = add_score(client, options.source)
        repeat_page(Folder(work / "scores" / Path(score).name), options.pages)
        for route in USES:
            answer = report(process, route, lambda route=route: client.get(f"{score}/{route}").raise_for_status())
        files = {"file": ("saved.notula", answer.content)}
        report(process, "bringing it back", lambda: client.post("/api/scores", files=files).raise_for_status())
    return 0


def library(options, work):
    with server(work) as (client, process):
        first = work / "scores" / Path(add_score(client, options.source)).name
        while client.get("/api/scores").json()[0]["counting"]:
            time.sleep(0.2)
        for number in range(1, options.pages):
            shutil.copytree(first, first.with_name(f"{number:032x}"))

        def search(**query):
            while client.get("/api/tunes", params=query).raise_for_status().json()["indexing"]:
                pass

        for name in ("the list", "the list again"):
            report(process, name, lambda: client.get("/api/scores").raise_for_status())
        for name in ("indexing and a first search", "a tune"):
            report(process, name, lambda: search(query="C F F F A G F G"))
        report(process, "words", lambda: search(query="auld acquaintance", words=True))
        report(process, "bringing a scan again", lambda: add_score(client, options.source))
    return 0


def correct(options, work):
    rng = random.Random(0)
    with server(work) as (client, process):
        score, timed = add_score(client, options.source), partial(time_request, process)
        repeat_page(Folder(work / "scores" / Path(score).name), options.pages)

        def survey():
            while not (found := client.get(f"{score}/survey").json())["complete"]:
                pass
            return found

        layout, opening = timed(lambda: (client.get(score).json(), client.get(f"{score}/systems/0"))[0])
        found, surveying = timed(survey)
        print(f"{options.pages} pages, {len(found['numbers'])} bars; times in ms, by the clock (and of processor)")
        print("first system {:.0f} ({:.0f}), then all doubtful bars {:.0f} ({:.0f})".format(*opening, *surveying))
        kinds = {
            "pitch": lambda note: {"event": note["event"], "steps": 1},
            "value": lambda note: {"event": note["event"], "value": "eighth"},
            "key": lambda note: {"fifths": rng.randint(-4, 4)},
            "clef": lambda note: {"staff": 0, "sign": "C", "line": 3},
            "metre": lambda note: {"beats": rng.choice([2, 3, 4]), "unit": 4},
            "marks": lambda note: {"event": note["event"], "marks": [{"kind": "fermata"}]},
        }
        revision = 0
        for action, details in kinds.items():
            times = []
            for _ in range(options.rounds):
                system = rng.randrange(len(layout["systems"]))
                bars = client.get(f"{score}/systems/{system}").json()["bars"]
                bar, note = rng.choice([(bar, note) for bar in bars for note in bar["notes"] if note["pitch"]])
                body = {"action": action, "system": system, "bar": bar["bar"], **details(note)}
                request = client.build_request("POST", f"{score}/corrections?revision={revision}", json=body)
                times.append(timed(lambda request=request: client.send(request).raise_for_status())[1])
                client.post(f"{score}/undo?revision={revision + 1}").raise_for_status()
                revision += 2
            summaries = (summary(column) for summary in (statistics.median, max) for column in zip(*times, strict=True))
            print("{:6} median {:.0f} ({:.0f}), worst {:.0f} ({:.0f})".format(action, *summaries))
    return 0


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    measures = {measure.__name__: measure for measure in (load, correct, use, library)}
    parser.add_argument("what", choices=measures)
    parser.add_argument("--source", type=Path, default=SONG, help="its first page is repeated; for load, a PDF")
    parser.add_argument("--pages", type=int, help="in all: 200 for load and 100 for the others, unless given")
    parser.add_argument("--each", type=int, default=1, help="pages in one request")
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--rounds", type=int, default=10, help="corrections of each kind")
    options = parser.parse_args()
    options.pages = options.pages or (200 if options.what == "load" else 100)
    if not (0 < options.each <= options.pages <= MOST_PAGES and 0 < options.clients <= MOST_CLIENTS):
        parser.error(f"at most {MOST_PAGES} pages and {MOST_CLIENTS} clients")
    with tempfile.TemporaryDirectory() as work:
        sys.exit(bool(measures[options.what](options, Path(work))))


if __name__ == "__main__":
    main()
