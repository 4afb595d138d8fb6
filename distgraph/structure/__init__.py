"""A protein as arrays, and the geometry computed from it."""
