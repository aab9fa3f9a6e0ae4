"""Time `notula graph predict` through the command and through Python, on 20 images and on 200.

    python benchmarks/note_groups.py [MUSCIMA_FOLDER]

The images are drawn here: beamed groups of two to six notes. Given MUSCIMA++, it scores worse images of the test
pages' groups instead.
"""

import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from reader import NOTULA, measure

from notula.graphs.corpus import split_pages
from notula.graphs.groups.extract import SURROUND, read_groups
from notula.graphs.groups.metrics import score
from notula.graphs.groups.prediction import predict

IN_PYTHON = "import sys; from notula.graphs.groups.prediction import predict; [predict(name) for name in sys.argv[1:]]"


def draw(path, rng):
    notes, beams = rng.integers(2, 7), rng.integers(1, 3)
    image = np.full((190, 60 * notes + 20), 255, np.uint8)
    image[40:160:28] = 0
    for x in range(50, 60 * notes + 20, 60):
        y = 110 + 14 * int(rng.integers(4))
        cv2.ellipse(image, (x - 12, y), (14, 9), -30, 0, 360, 0, cv2.FILLED)
        cv2.line(image, (x, y), (x, 20), 0, 4)
    for y in range(20, 20 + 16 * beams, 16):
        cv2.line(image, (50, y), (x, y), 0, 6)
    cv2.imwrite(str(path), image)
    return path


def photographed(image, rng):
    blurred = cv2.GaussianBlur(np.pad(image, 10, constant_values=255), (0, 0), 1.5)
    lit = (0.55 * blurred + 70) * np.linspace(0.8, 1.1, blurred.shape[1]) + rng.normal(0, 7, blurred.shape)
    return cv2.imdecode(cv2.imencode(".jpg", lit.clip(0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 50])[1], 0)


def worse_images(data):
    groups, rng, half = read_groups(split_pages(data)[1]), np.random.default_rng(0), SURROUND // 2
    forms = {
        "a third of the size": lambda g: cv2.resize(255 - g.image, None, None, 1 / 3, 1 / 3, cv2.INTER_AREA),
        "blur, grain, shade, JPEG": lambda g: photographed(255 - g.image, rng),
        f"{half} more pixels around": lambda g: 255 - g.around[half:-half, half:-half],
        f"{SURROUND} more pixels around": lambda g: 255 - g.around,
    }
    for name, form in forms.items():
        scores = score((predict(form(group)).graph, group.truth("stems")) for group in groups)
        print(f"{name:28}", *(f"{metric} {100 * share:.1f}" for metric, share in vars(scores).items()))


def speed(scratch):
    rng = np.random.default_rng(0)
    images = [draw(scratch / f"{number}.png", rng) for number in range(200)]
    command = [*NOTULA, "graph", "predict"]
    measure("1 group, command", 0, [*command, images[0]])
    for count in 20, 200:
        measure(f"{count} groups, command", 0, [*command, *images[:count]])
        measure(f"{count} groups, with pictures", 0, [*command, *images[:count], "-o", scratch / str(count)])
        measure(f"{count} groups, Python", 0, [sys.executable, "-c", IN_PYTHON, *images[:count]])
    predict(images[0])  # loads the model
    for count in 20, 200:
        start = time.process_time()
        for image in images[:count]:
            predict(image)
        print(f"{count} groups, once loaded: {1000 * (time.process_time() - start) / count:.1f} processor ms a group")


if __name__ == "__main__":
    if sys.argv[1:]:
        worse_images(Path(sys.argv[1]))
    else:
        with tempfile.TemporaryDirectory() as temporary:
            speed(Path(temporary))
