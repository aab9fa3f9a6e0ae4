"""From a folder of scores to a detector: engrave, draw, degrade, train, export."""
