"""All that the options ask of the notes, in order: voices, parts, transposing, and then the instrument."""

from notula.notation.arranging.parts import choose_parts, extracted, find_parts
from notula.notation.arranging.transposing import for_instrument, in_key, transposed
from notula.notation.arranging.voices import with_voices_apart
from notula.notation.instruments import VOICE
from notula.notation.intervals import parse_interval, parse_key
from notula.notation.options import OutputOptions
from notula.notation.score_data import AnyScore
from notula.notation.target_instruments import find_instrument


def arrange(score: AnyScore, options: OutputOptions) -> AnyScore:
    """The score itself is never changed. For practice all parts stay, since the others are to be heard softly."""
    if options.voices or options.practice or _names_a_voice(score, options.parts):
        score = with_voices_apart(score)
    if options.parts and not options.practice:
        score = extracted(score, choose_parts(score, options.parts))
    if options.transpose is not None:
        score = transposed(score, parse_interval(str(options.transpose)))
    if options.to_key is not None:
        score = in_key(score, parse_key(options.to_key))
    if options.to_instrument is not None:
        score = for_instrument(score, find_instrument(options.to_instrument))
    return score


def _names_a_voice(score: AnyScore, names: tuple[str, ...]) -> bool:
    """Whoever asks for the alto of a hymn means its voices to be parted first, even if a staff is "Soprano Alto"."""
    words = [name for name in names if not name.strip().isdecimal()]
    if not words:
        return False
    apart = with_voices_apart(score)
    found = [find_parts(apart, name) for name in words]
    if not all(found):
        return False
    are_sung = all(apart.parts[index].program == VOICE for indices in found for index in indices)
    return not all(find_parts(score, name) for name in words) or (are_sung and len(apart.parts) > len(score.parts))
