"""Bad recordings to test the screener with. None is made the way that the copies in training are."""

import io

import avioflow
import numpy as np
from scipy.signal import fftconvolve, lfilter

from notula.voice import audio
from notula.voice.decoding import decode_bytes

RATE = audio.RATE


def white(length, rng):
    return rng.normal(size=length)


def pink(length, rng):
    spectrum = np.fft.rfft(rng.normal(size=length))
    return np.fft.irfft(spectrum / np.sqrt(np.maximum(np.arange(len(spectrum)), 1)), length)


def fan(length, rng):
    """Rumble, with the hum of a motor."""
    time, mains = np.arange(length) / RATE, rng.choice([50, 60])
    hum = sum(np.sin(2 * np.pi * (n * mains * time + rng.random())) / n for n in range(1, 12))
    rumble = lfilter([1], [1, -0.97], rng.normal(size=length))
    return hum / hum.std() + rumble / rumble.std()


def babble(talkers):
    """Four people who say digits at once."""

    def draw(length, rng):
        streams = [np.concatenate([talkers[n] for n in rng.integers(len(talkers), size=12)]) for _ in range(4)]
        return sum(np.resize(stream / stream.std(), length) for stream in streams)

    return draw


def noisy(noise, snr):
    def degrade(samples, rng):
        added = noise(len(samples), rng)
        return audio.from_samples(samples + added * samples.std() / added.std() * 10 ** (-snr / 20), RATE)

    return degrade


def coded(codec, kilobits):
    name, container, rate = {
        "MP3": ("libmp3lame", "mp3", 44_100),
        "AAC": ("aac", "adts", 44_100),
        "Opus": ("libopus", "ogg", 48_000),
    }[codec]

    def degrade(samples, rng):
        options = avioflow.AudioWriteOptions()
        options.codec_name, options.container_format = name, container
        options.sample_rate, options.bit_rate = rate, 1000 * kilobits
        avioflow.save(file := io.BytesIO(), audio.resample(samples, RATE, rate)[None], options)
        return audio.from_samples(*decode_bytes(file.getvalue(), codec))

    return degrade


def office(samples, rng):
    """Sixty single echoes within a quarter of a second, together 10 dB under the direct sound."""
    response, delays = np.zeros(RATE // 4), rng.integers(RATE // 200, RATE // 4, 60)
    response[delays] = rng.choice([-1, 1], 60) * 10 ** (-3 * delays / RATE / 0.4)
    response *= 10 ** (-10 / 20) / np.linalg.norm(response)
    response[0] = 1
    return audio.from_samples(fftconvolve(samples, response), RATE)


def telephone(samples, rng):
    """Nothing above 4 kHz, in a file whose rate does not show it."""
    return audio.from_samples(audio.resample(audio.resample(samples, RATE, 8000), 8000, 48_000), 48_000)


def conditions(data):
    """By name, functions from samples and a random generator to a `Sound`."""
    talkers = [audio.read(path).samples for path in sorted((data / "fsdd/audio").iterdir())[::10]]
    return {
        "white 30 dB": noisy(white, 30),
        "fan 30 dB": noisy(fan, 30),
        "pink 25 dB": noisy(pink, 25),
        "white 20 dB": noisy(white, 20),
        "babble 20 dB": noisy(babble(talkers), 20),
        "MP3 32 kbit/s": coded("MP3", 32),
        "AAC 32 kbit/s": coded("AAC", 32),
        "Opus 16 kbit/s": coded("Opus", 16),
        "office echoes": office,
        "telephone band": telephone,
    }
