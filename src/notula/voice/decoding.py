"""Sound files in, samples out. Every format goes through FFmpeg's decoders, in avioflow's LGPL build."""

from pathlib import Path

import avioflow
import numpy as np

from notula.errors import InputError

LOWEST_RATE = 8000
LONGEST_MINUTES = 30
MOST_SAMPLES = 200_000_000  # over all channels: half an hour of 48 kHz stereo fits
MOST_BYTES = 2 * 2**30  # that many samples in 64 bits, or some minutes of a phone's video

avioflow.set_log_level("quiet")  # what FFmpeg prints names no file; the causes below do


def decode(path: Path) -> tuple[np.ndarray, int]:
    """The samples, of shape (samples, channels), and their rate. Raises `InputError` with the cause."""
    try:
        if path.is_dir():
            raise InputError(path, "a folder with no recordings")
        if path.stat().st_size > MOST_BYTES:
            raise InputError(path, f"too large: the limit is {MOST_BYTES >> 30} GB")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(path, (error.strerror or "cannot be read").lower()) from error
    return decode_bytes(content, str(path))


def decode_bytes(content: bytes, name: str) -> tuple[np.ndarray, int]:
    """FFmpeg is given bytes, since it would take some file names for addresses or devices."""
    decoder = avioflow.AudioDecoder()
    try:
        stream = decoder.load_buffer(content)
        check_size(0, stream.num_channels, stream.sample_rate, name)
        pieces = _pieces(decoder, stream, name)
    except (RuntimeError, ValueError) as error:
        raise InputError(name, _cause(error, name)) from error
    samples = np.concatenate(pieces, axis=1).T if pieces else np.empty((0, 1), np.float32)
    return samples, stream.sample_rate


def check_size(length: int, channels: int, rate: int, name: str) -> None:
    if rate < LOWEST_RATE:
        raise InputError(name, f"sampled at {rate} Hz; the measures need at least {LOWEST_RATE} Hz")
    if length > LONGEST_MINUTES * 60 * rate or length * channels > MOST_SAMPLES:
        raise InputError(name, f"too long: the limits are {LONGEST_MINUTES} minutes and {MOST_SAMPLES:,} samples")


def _pieces(decoder: avioflow.AudioDecoder, stream: avioflow.Metadata, name: str) -> list[np.ndarray]:
    """The length is counted on the way, because a header may give none, or a wrong one."""
    pieces, length = [], 0
    try:
        while (piece := decoder.get_frame()) is not None:
            pieces.append(piece.copy())
            length += piece.shape[1]
            check_size(length, len(piece), stream.sample_rate, name)
    except RuntimeError:
        # Plain samples can only fail by ending in the middle of one, as when a recorder's battery runs out.
        if not stream.codec.startswith("pcm_"):
            raise
    return pieces


def _cause(error: Exception, name: str) -> str:
    if "find audio stream" in str(error):
        return "it has no sound track"
    if "find decoder" in str(error) or Path(name).suffix.lower() in (".amr", ".awb", ".caf"):
        return "a format that Notula does not read, such as AMR or CAF; convert it to WAV"
    return "damaged, or not a recording such as WAV, FLAC, M4A, MP3 or Opus"
