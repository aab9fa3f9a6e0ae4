"""The clinical measures beside Praat's, value by value. docs/voice.md holds the results.

python benchmarks/voice_praat.py RECORDING...

It needs `pip install praat-parselmouth`, which is under the GPL and no dependency of Notula.
"""

import re
import sys
import time

import numpy as np
import parselmouth
from parselmouth.praat import call

from notula.voice import audio
from notula.voice.summary import summarise

FLOOR, CEILING = 75, 600
JITTERS = {"jitter": "local", "jitter_rap": "rap", "jitter_ppq5": "ppq5"}
SHIMMERS = {"shimmer": "local", "shimmer_db": "local_dB", **{f"shimmer_apq{n}": f"apq{n}" for n in (3, 5, 11)}}


def praat_values(path):
    sound = parselmouth.Sound(str(path))
    sound.subtract_mean()  # as Notula does; Praat would count an offset as amplitude, and find less shimmer
    pitch = call(sound, "To Pitch", 0, FLOOR, CEILING)
    pulses = call([sound, pitch], "To PointProcess (cc)")
    periods = 0, 0, 0.8 / CEILING, 1.25 / FLOOR, 1.3  # as in the voice report
    report = call([sound, pitch, pulses], "Voice report", 0, 0, FLOOR, CEILING, 1.3, 1.6, 0.03, 0.45)
    cepstra = call(sound, "To PowerCepstrogram", 60, 0.002, 5000, 50)
    smoothing = "no", 0.01, 0.001, 60, 330, 0.05, "Parabolic", 0.001, 0, "Straight", "Robust"
    return {
        "f0_hz": call(pitch, "Get quantile", 0, 0, 0.5, "Hertz"),
        "cpps_db": call(cepstra, "Get CPPS", *smoothing),
        "hnr_cc_db": call(call(sound, "To Harmonicity (cc)", 0.01, FLOOR, 0.1, 1), "Get mean", 0, 0),
        **{name: call(pulses, f"Get jitter ({kind})", *periods) for name, kind in JITTERS.items()},
        **{name: call([sound, pulses], f"Get shimmer ({kind})", *periods, 1.6) for name, kind in SHIMMERS.items()},
        "voice_breaks": int(re.search(r"Number of voice breaks: (\d+)", report)[1]),
        "voice_break_fraction": float(re.search(r"Degree of voice breaks: ([\d.]*)", report)[1] or "nan") / 100,
    }


def compare(paths):
    summarise(audio.read(paths[0]))  # loads the compiled code
    began = time.process_time()
    ours = [summarise(audio.read(path)) for path in paths]
    between = time.process_time()
    theirs = list(map(praat_values, paths))
    print(f"{len(paths)} files: {between - began:.1f} s, and Praat {time.process_time() - between:.1f} s")
    print(f"{'':22}{'median':>9}{'Praat':>9}   differences: mean, median size, 90% and 99% under")
    for name in theirs[0]:
        pairs = np.array([(one[name], other[name]) for one, other in zip(ours, theirs, strict=True)])
        pairs = pairs[np.isfinite(pairs).all(1)]
        gaps, unit = pairs[:, 0] - pairs[:, 1], ""
        if name.startswith(("f0", "jitter", "shimmer")):
            gaps, unit = 100 * gaps / pairs[:, 1], "%"
        figures = gaps.mean(), *np.quantile(np.abs(gaps), [0.5, 0.9, 0.99])
        medians = "".join(f"{median:9.4f}" for median in np.median(pairs, axis=0))
        print(
            f"{name:22}{medians}  ", *(f"{figure:7.2f}{unit}" for figure in figures), f"{np.mean(gaps == 0):.0%} equal"
        )


if __name__ == "__main__":
    compare(sys.argv[1:])
