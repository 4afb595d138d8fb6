"""Graphlets of a collection, counted and tested by the workers."""
