"""The small graph network that turns each residue's shape and legs into a code.

`python -m benchmarks.weights` learns the weights, from geometry alone.
"""

import hashlib
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from distgraph.classifier.geometry import LEGS, Geometry
from distgraph.classifier.simd import LANES, load, maximum, multiply, splat, store, total
from distgraph.jit import kernel

WEIGHTS_FILE = Path(__file__).with_name("weights.npz")

STATE = 64  #: The numbers that a residue carries from layer to layer.
MESSAGE = 32  #: The numbers that it gets along its legs, and from either side along the chain.
STRIDES = (2, 3, 5)  #: How far along the chain each layer looks.
WORDS = 256
SKETCH_SIZE = 128
MESSAGE_SCALE = 0.25
NORM_FLOOR = 1e-4
WORD_FLOOR = 1e-3

_SIGNED, _RECTIFIED = -np.inf, 0.0


class Network:
    def __init__(self, weights: Mapping[str, np.ndarray]) -> None:
        self.weights = {name: np.array(array, np.float32) for name, array in weights.items()}

    @cached_property
    def digest(self) -> str:
        """Codes can be compared only if they come from networks with the same digest."""
        content = b"".join(self.weights[name].tobytes() for name in sorted(self.weights))
        return hashlib.sha256(content).hexdigest()[:16]

    def encode(self, geometry: Geometry) -> tuple[np.ndarray, np.ndarray]:
        """A code for each residue, and how much the whole structure uses each learned word."""
        state = self._layer("in", geometry.shapes, _RECTIFIED)
        for k, stride in enumerate(STRIDES):
            own = _normalised(state)
            ends = self._layer(f"end{k}", own, _SIGNED)
            heard = _listen(
                own,
                ends,
                geometry.partners,
                geometry.weights,
                geometry.legs,
                self.weights[f"leg{k}"],
                stride,
            )
            state += self._layer(f"down{k}", self._layer(f"up{k}", heard, _RECTIFIED), _SIGNED)
        own = _normalised(state)
        words = np.sqrt(self._layer("word", own, _RECTIFIED).mean(axis=0) + WORD_FLOOR)
        return self._layer("code", own, _SIGNED), words

    def sketch(self, words: np.ndarray) -> np.ndarray:
        """A vector whose direction sums up the structure."""
        return self._layer("sketch", words[None], _SIGNED)[0]

    def background(self, words: np.ndarray, sizes: np.ndarray) -> float:
        """What unrelated folds would score at best against the structure."""
        return float((np.concatenate([words, sizes, [1]]) * self.weights["background"]).sum())

    def _layer(self, name: str, inputs: np.ndarray, floor: float) -> np.ndarray:
        return _dense(inputs, self.weights[name], self.weights[f"{name}_bias"], floor)


@cache
def shipped_network() -> Network:
    with np.load(WEIGHTS_FILE) as weights:
        return Network(weights)


@kernel
def _dense(inputs: np.ndarray, weights: np.ndarray, bias: np.ndarray, floor: float) -> np.ndarray:
    # Not BLAS, whose threads would spin on matrices this small, and whose sums vary with them.
    outputs = np.empty((len(inputs), weights.shape[1]), np.float32)
    multiply(inputs, len(inputs), weights, 1.0, outputs)
    for i in range(len(outputs)):
        for j in range(0, outputs.shape[1], LANES):
            store(outputs, i, j, maximum(load(outputs, i, j) + load(bias, 0, j), floor))
    return outputs


@kernel
def _normalised(state: np.ndarray) -> np.ndarray:
    scaled = np.empty((len(state), STATE), np.float32)
    for i in range(len(state)):
        squares = splat(0)
        for j in range(0, STATE, LANES):
            squares = squares + load(state, i, j) * load(state, i, j)
        scale = 1 / np.sqrt(total(squares) / STATE + NORM_FLOOR)
        for j in range(0, STATE, LANES):
            store(scaled, i, j, load(state, i, j) * scale)
    return scaled


@kernel
def _listen(
    own: np.ndarray,
    ends: np.ndarray,
    partners: np.ndarray,
    strengths: np.ndarray,
    legs: np.ndarray,
    weights: np.ndarray,
    stride: int,
) -> np.ndarray:
    """Side by side: each residue's state, what its legs say, and its neighbours' in the chain."""
    n = len(own)
    heard = np.zeros((n, STATE + 3 * MESSAGE), np.float32)
    said = np.empty((LEGS, MESSAGE), np.float32)
    for i in range(n):
        multiply(legs[i], LEGS, weights, 1.0, said)
        for j in range(0, STATE, LANES):
            store(heard, i, j, load(own, i, j))
        for j in range(0, MESSAGE, LANES):
            message, near = splat(0), load(ends, i, MESSAGE + j)
            for k in range(LEGS):
                far = load(ends, partners[i, k], j)
                message = message + maximum(load(said, k, j) + far + near, 0) * strengths[i, k]
            store(heard, i, STATE + j, message * MESSAGE_SCALE)
            if i >= stride:
                store(heard, i, STATE + MESSAGE + j, load(own, i - stride, j))
            if i + stride < n:
                store(heard, i, STATE + 2 * MESSAGE + j, load(own, i + stride, j))
    return heard
