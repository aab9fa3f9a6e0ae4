"""Deciding what each line of text is, and where in the music it belongs."""
