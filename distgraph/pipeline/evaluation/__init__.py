"""Cross-validation, its tables and its readable trees."""
