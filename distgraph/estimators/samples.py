"""Structures as the samples of an estimator."""

import os
from collections.abc import Iterable
from itertools import islice
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import Tags

from distgraph.errors import InputError, UsageError
from distgraph.io.sources import list_sources
from distgraph.structure.protein import Protein


class StructureEstimator(BaseEstimator):
    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.one_d_array = tags.input_tags.string = True
        return tags


def read_structures(samples: Iterable[Any]) -> list[Protein]:
    """Parse each sample, in order. Pass the result as `X`, and a search reads every file once."""
    if isinstance(samples, str | os.PathLike):
        raise UsageError(f"expected a list of structures, not the single path {samples}")
    if getattr(samples, "ndim", 1) == 2:  # One column, as a ColumnTransformer gives.
        samples = np.squeeze(np.asarray(samples), axis=1)
    proteins = [each if isinstance(each, Protein) else _read(each) for each in samples]
    if not proteins:
        raise UsageError("there are no structures")
    return proteins


def _read(sample: Any) -> Protein:
    """Unlike a command, an estimator cannot pass over a sample: each has its row."""
    name = sample if isinstance(sample, str | os.PathLike) else type(sample).__name__
    entries = (entry for each in list_sources([sample]).sources for entry in each.open().entries)
    try:
        found = [entry.parse().protein for entry in islice(entries, 2)]
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    if len(found) != 1:
        raise UsageError(f"{name}: a sample must be exactly one structure")
    return found[0]
