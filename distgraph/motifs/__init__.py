"""Ant, sequential and shape motifs: notation, mining and matching."""
