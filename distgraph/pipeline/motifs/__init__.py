"""Residue motifs of a collection, mined and tested by the workers."""
