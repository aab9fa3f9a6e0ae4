"""Whole handwritten pages: from the image to a MuNG graph and a score."""
