"""The notation graph, the score, and the file formats that they are written in."""
