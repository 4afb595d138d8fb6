"""Learns the classifier's network: `python -m benchmarks.weights`. Needs jax and optax."""
