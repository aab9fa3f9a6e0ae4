"""The score reader. `pipeline` lists its stages in order."""
