"""The structure classifier: index, alignment and confidence."""
