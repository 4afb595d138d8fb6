"""Starting or joining a cluster, showing progress and surviving lost workers."""
