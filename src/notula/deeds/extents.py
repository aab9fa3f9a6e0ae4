"""The pages of each deed in a bundle, from the segmenter's view of the written pages and from what is checked."""

from collections.abc import Sequence

import numpy as np

from notula.deeds.corpus import Corpus
from notula.deeds.segmenter import Segmenter
from notula.deeds.sources import Excerpt


def find_extents(segmenter: Segmenter, bundle: Corpus, checked: Sequence[Excerpt]) -> tuple[np.ndarray, np.ndarray]:
    """Each deed's first page, counted from 0, and the probability that its extent is right."""
    count = len(bundle.pages)
    written = np.flatnonzero(np.diff(bundle.page_bounds))
    fixed = np.unique([0, count, *(page for deed in checked for page in (deed.first_page - 1, deed.last_page))])
    if not len(written):
        return fixed[:-1], np.ones(len(fixed) - 1)

    def next_written(pages: np.ndarray) -> np.ndarray:
        """The first page with words from each of these on, or the bundle's end."""
        return np.append(written, count)[np.searchsorted(written, pages)]

    known = np.zeros(count + 1, int)
    for deed in checked:
        known[deed.first_page - 1 : deed.last_page] = -1
    known[next_written(fixed)] = 1
    opens, chances = segmenter.decode(bundle, np.unique(bundle.page_bounds), known[written] if checked else None)
    # The segmenter sees no blank pages. Where a deed is known to start on one, it starts there and not later.
    starts = np.union1d(fixed[:-1], written[opens & (known[written] == 0)])
    # A deed's extent is right if it opens, nothing opens inside it, and the next one opens where it ends.
    agreement = np.ones(count + 1)
    agreement[written] = np.where(opens, chances, 1 - chances)
    following = agreement[next_written(np.append(starts[1:], count))]
    return starts, np.multiply.reduceat(agreement, starts) * following
