"""The symbol detector: its network, its losses, its weights on disk, and a run that trains it."""
