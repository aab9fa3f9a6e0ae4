"""Say of each syllable where in its word it stands."""

from notula.notation.music import Lyric
from notula.reader.interpret.voices import Chords
from notula.reader.record import SeenSyllable

# By whether the word has begun, and whether it goes on.
_SYLLABIC = {(False, False): "single", (False, True): "begin", (True, True): "middle", (True, False): "end"}


class Lyrics:
    """Follows one part from bar to bar."""

    def __init__(self) -> None:
        self._within_a_word: dict[tuple[int, bool], bool] = {}  # by verse and side

    def add(self, chords: Chords) -> None:
        for event, chord in chords.items():
            chord.lyrics = tuple(map(self._lyric, event.syllables))

    def _lyric(self, syllable: SeenSyllable) -> Lyric:
        row = syllable.verse, syllable.above
        begun = self._within_a_word.get(row, False)
        self._within_a_word[row] = syllable.hyphen
        return Lyric(syllable.verse, syllable.text, _SYLLABIC[begun, syllable.hyphen], syllable.held, syllable.above)
