"""Training the structure classifier, and answering with it."""
