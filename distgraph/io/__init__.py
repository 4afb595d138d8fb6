"""Everything that touches a user's files: sources, readers, the store and tables."""
