"""Predicting graphlets from secondary structure alone."""
