"""Put each piece in the training, validation or test split."""

from collections.abc import Iterable

from notula.training.held_out import place_of

SPLITS = ("train", "validation", "test")


def split_pieces(pieces: Iterable[str], share: float) -> dict[str, str]:
    """Validation and test each get about `share` of the pieces, and one at least if there are three.

    A piece's name decides, so a piece stays on its side when others are added. The works that the page
    detector leaves out come first, and a share of 1/25 takes just those for testing.
    """
    places = {piece: place_of(piece) for piece in pieces}
    order = sorted(places, key=places.__getitem__)
    least = int(len(order) > 2 and share > 0)
    tests = max(least, min(sum(place < share for place in places.values()), len(order) - 2))
    held = max(tests + least, min(sum(place < 2 * share for place in places.values()), len(order) - 1))
    return {piece: "test" if i < tests else "validation" if i < held else "train" for i, piece in enumerate(order)}
