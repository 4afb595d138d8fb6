"""The network again, differentiable, and the contrastive loss that it descends."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np
import optax

from benchmarks.weights.batches import PAIRS, SIDE
from distgraph.classifier.geometry import LEG_FEATURES, SHAPE_FEATURES
from distgraph.classifier.network import (
    MESSAGE,
    MESSAGE_SCALE,
    NORM_FLOOR,
    SKETCH_SIZE,
    STATE,
    STRIDES,
    WORD_FLOOR,
    WORDS,
)
from distgraph.classifier.residues import CODE_SIZE

_HIDDEN = 96
_CODE_SHARPNESS, _SKETCH_SHARPNESS = 10, 12
_SKETCH_SHARE = 0.1
_FRESH_WEIGHT = 20  # Of a rival from the batch, against one remembered from an earlier step.


def initial_weights(rng):
    sizes = {"in": (SHAPE_FEATURES, STATE), "code": (STATE, CODE_SIZE)}
    sizes |= {"word": (STATE, WORDS), "sketch": (WORDS, SKETCH_SIZE)}
    for k in range(len(STRIDES)):
        sizes |= {f"leg{k}": (LEG_FEATURES, MESSAGE), f"end{k}": (STATE, 2 * MESSAGE)}
        sizes |= {f"up{k}": (STATE + 3 * MESSAGE, _HIDDEN), f"down{k}": (_HIDDEN, STATE)}
    weights = {name: rng.normal(0, size[0] ** -0.5, size) for name, size in sizes.items()}
    weights |= {
        f"{name}_bias": np.zeros(size[1]) for name, size in sizes.items() if "leg" not in name
    }
    weights["word_bias"] -= 0.5
    return {name: array.astype(np.float32) for name, array in weights.items()}


def encode(weights, shapes, partners, strengths, legs):
    """As `Network.encode`, but with each residue's words."""
    state = jax.nn.relu(_layer(weights, "in", shapes))
    for k, stride in enumerate(STRIDES):
        own = _normalised(state)
        far, near = jnp.split(_layer(weights, f"end{k}", own), 2, axis=1)
        said = (legs.reshape(-1, LEG_FEATURES) @ weights[f"leg{k}"]).reshape(len(own), -1, MESSAGE)
        said = jax.nn.relu(said + far[partners] + near[:, None])
        message = (said * strengths[..., None]).sum(axis=1) * MESSAGE_SCALE
        chain = jnp.pad(own[:, :MESSAGE], ((stride, stride), (0, 0)))
        heard = jnp.concatenate([own, message, chain[: -2 * stride], chain[2 * stride :]], axis=1)
        state += _layer(weights, f"down{k}", jax.nn.relu(_layer(weights, f"up{k}", heard)))
    own = _normalised(state)
    return _layer(weights, "code", own), jax.nn.relu(_layer(weights, "word", own))


def descend(weights, remembered, batches, steps):
    """`remembered` holds each chain's words, so that all chains are rivals in every step."""
    rate = optax.warmup_cosine_decay_schedule(0, 0.01, 50, steps, 1e-4)
    optimiser = optax.chain(
        optax.clip_by_global_norm(1), optax.contrib.muon(rate, weight_decay=0.03)
    )

    @jax.jit
    def step(weights, state, remembered, batch):
        (loss, words), slope = jax.value_and_grad(_loss, has_aux=True)(weights, remembered, batch)
        change, state = optimiser.update(slope, state, weights)
        places = jnp.where(batch.members.any(axis=1), batch.sources, len(remembered))
        remembered = remembered.at[places].set(words, mode="drop")
        return optax.apply_updates(weights, change), state, remembered, loss

    state, losses = optimiser.init(weights), []
    for batch in itertools.islice(batches, steps):
        weights, state, remembered, loss = step(weights, state, remembered, batch)
        losses.append(float(loss))
        if len(losses) % 500 == 0:
            print(f"step {len(losses)} of {steps}: loss {np.mean(losses[-500:]):.3f}", flush=True)
    return {name: np.array(array) for name, array in weights.items()}


def _loss(weights, remembered, batch):
    codes, words = encode(weights, *batch[:4])
    words = jnp.sqrt(batch.members @ words + WORD_FLOOR)
    fresh, old = (_unit(_layer(weights, "sketch", each)) for each in (words, remembered))
    return _code_loss(_unit(codes), batch) + _SKETCH_SHARE * _sketch_loss(fresh, old, batch), words


def _code_loss(codes, batch):
    """Each residue must pick its mate from among all those on the other side of the batch."""
    used, mated = batch.members.any(axis=0).astype(codes.dtype), batch.mates >= 0
    odds = jnp.exp(_CODE_SHARPNESS * (codes[:SIDE] @ codes[SIDE:].T))
    rivals = jnp.concatenate([odds @ used[SIDE:], used[:SIDE] @ odds])
    right = _CODE_SHARPNESS * (codes * codes[batch.mates]).sum(axis=1)
    return ((jnp.log(rivals) - right) * mated).sum() / mated.sum()


def _sketch_loss(fresh, old, batch):
    """Each structure must pick its pair's other half from among all chains."""
    used, chains, slots = batch.members.any(axis=1), jnp.arange(len(old)), jnp.arange(2 * PAIRS)
    right = _SKETCH_SHARPNESS * (fresh * jnp.roll(fresh, PAIRS, axis=0)).sum(axis=1)
    others = (chains != batch.sources[:, None]) & (
        chains != jnp.roll(batch.sources, PAIRS)[:, None]
    )
    other_slots = used & ((slots[:, None] - slots) % PAIRS != 0)
    rivals = (jnp.exp(_SKETCH_SHARPNESS * fresh @ old.T) * others).sum(axis=1)
    rivals += _FRESH_WEIGHT * (jnp.exp(_SKETCH_SHARPNESS * fresh @ fresh.T) * other_slots).sum(
        axis=1
    )
    return ((jnp.log(rivals + jnp.exp(right)) - right) * used).sum() / used.sum()


def _layer(weights, name, inputs):
    return inputs @ weights[name] + weights[f"{name}_bias"]


def _normalised(state):
    return state / jnp.sqrt((state * state).mean(axis=-1, keepdims=True) + NORM_FLOOR)


def _unit(vectors):
    return vectors / jnp.sqrt((vectors * vectors).sum(axis=-1, keepdims=True) + 1e-6)
