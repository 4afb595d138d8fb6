"""Element graphs, canonical codes, the census and its null models."""
