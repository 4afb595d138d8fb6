"""Where a structure might come apart into domains, judged by its contacts alone."""

import numpy as np

from distgraph.structure.contacts import contact_pairs

SMALLEST_DOMAIN = 32

_CONTACT_DISTANCE = 9.0
_MIN_SEPARATION = 5
_STEP, _MOST_STEPS = 3, 400  # Cuts are tried on a grid of so many residues, and of bounded size.
_SECOND_CUT = 1.5  # An inserted domain is rarer than one that follows another.


def weakest_cut(ca: np.ndarray, smallest: int) -> tuple[np.ndarray, float]:
    """A mask of the stretch that is least attached to the rest, and how attached it is.

    Attachment is the contacts across the cut, for the surface of the smaller side. Each side has
    at least `smallest` residues; where none can, the attachment is infinite.
    """
    n = len(ca)
    step = max(_STEP, -(-n // _MOST_STEPS))
    edges = np.append(np.arange(0, n, step), n)
    first, second = contact_pairs(ca, _CONTACT_DISTANCE).T
    cells = (first // step + 1) * len(edges) + second // step + 1
    flat = np.bincount(cells[second - first >= _MIN_SEPARATION], minlength=len(edges) ** 2)
    counts = flat.reshape(len(edges), -1)
    before = (counts + counts.T).cumsum(axis=0).cumsum(axis=1)
    ends, inner = before[-1], before.diagonal()
    # For the stretch from edge a to edge b: its contact ends, less those that stay within it.
    across = (ends - inner) - (ends + inner)[:, None] + 2 * before
    inside = edges - edges[:, None]
    smaller = np.minimum(inside, n - inside)
    attachment = (across + 1.0) / np.cbrt(np.maximum(smaller, 1) ** 2)
    attachment[1:, :-1] *= _SECOND_CUT
    attachment[smaller < smallest] = np.inf
    a, b = np.unravel_index(attachment.argmin(), attachment.shape)
    stretch = np.zeros(n, bool)
    stretch[edges[a] : edges[b]] = True
    return stretch, float(attachment[a, b])


def contacts_between(first: np.ndarray, second: np.ndarray) -> int:
    lower, higher = contact_pairs(np.concatenate([first, second]), _CONTACT_DISTANCE).T
    return int(np.count_nonzero((lower < len(first)) & (higher >= len(first))))
