"""What every job stands on: its structures, its store, its cluster and its output."""
