"""Time the score reader through the command and through Python, on a small input and on one ten times larger.

    python benchmarks/reader.py [FOLDER_OF_PAGES] [--long]

Without a folder it uses the example. `--long` adds a 300-page PDF made from all the pages, and a book
made from those of the last subfolder.
Processor time and memory count every process that a run starts.
"""

import resource
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil
import pypdfium2
from PIL import Image

from notula.batch.inputs import readable_files
from notula.reader.recognise.files import open_document

NOTULA = [sys.executable, "-m", "notula"]


def measure(name, pages, command):
    before, start, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter(), 0
    with psutil.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(p.memory_info().rss for p in (process, *process.children(recursive=True))))
                process.wait(0.05)
    seconds, after = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    rate = f"{used / pages:6.2f} processor s a page" if pages else ""
    print(f"{name:36}{seconds:8.2f} s{peak / 1e6:7.0f} MB {rate}" + " FAILED" * bool(process.returncode), flush=True)


def make_pdf(path, sources, count):
    singles = []
    for number, source in enumerate(sources[:count]):
        with open_document(source) as document:
            image = Image.fromarray(document.pixels(0))
        singles.append(path.with_name(f"single{number}.pdf"))
        (image.convert("1") if image.getcolors(2) else image).save(singles[-1], resolution=300)
    book = pypdfium2.PdfDocument.new()
    for single in islice(cycle(singles), count):
        book.import_pages(pypdfium2.PdfDocument(single))
    book.save(path)
    return path


def main(folder, scratch, long):
    sources = readable_files(folder)
    spread = sources[:: max(1, len(sources) // 10)]
    measure("notula --help", 0, [*NOTULA, "--help"])
    for count in (1, 10, 300) if long else (1, 10):
        pdf = make_pdf(scratch / f"{count}.pdf", spread, count)
        measure(f"command, {count}-page PDF", count, [*NOTULA, "read", pdf])
        if count < 300:
            code = "import sys, notula; notula.read(sys.argv[1]).write(sys.argv[1] + '.musicxml')"
            measure(f"Python, {count}-page PDF", count, [sys.executable, "-c", code, pdf])
    if long:
        book = make_pdf(scratch / "book.pdf", [s for s in sources if s.parent == sources[-1].parent], 100)
        for jobs in (1, 2):
            measure(f"100-page book, --jobs {jobs}", 100, [*NOTULA, "read", book, "--force", "-j", jobs])
    if len(sources) > 1:
        for jobs in (1, 2):
            measure(
                f"folder of {len(sources)}, --jobs {jobs}",
                len(sources),
                [*NOTULA, "read", folder, "-o", scratch / str(jobs), "-j", jobs],
            )
        measure("the same folder again", 0, [*NOTULA, "read", folder, "-o", scratch / "2"])


if __name__ == "__main__":
    folders = [Path(name) for name in sys.argv[1:] if name != "--long"]
    with tempfile.TemporaryDirectory() as temporary:
        main(folders[0] if folders else Path(__file__).parents[1] / "examples", Path(temporary), "--long" in sys.argv)
