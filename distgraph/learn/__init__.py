"""Tests, splits, models and metrics. Knows matrices and labels, not proteins."""
