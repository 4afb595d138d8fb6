"""AMBER parameters and interaction matrices."""
