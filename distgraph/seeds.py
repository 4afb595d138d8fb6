"""Randomness that depends on the seed and on names, never on workers, batches or order."""

import hashlib

import numpy as np


def generator(seed: int, *names: object) -> np.random.Generator:
    """An independent stream for each seed and sequence of names, such as a stage and an id."""
    key = "\0".join(map(str, (seed, *names))).encode(errors="surrogatepass")
    return np.random.default_rng(int.from_bytes(hashlib.sha256(key).digest()))
