"""Recurring motifs of protein structures, and classification by them."""

__version__ = "0.1.0"
