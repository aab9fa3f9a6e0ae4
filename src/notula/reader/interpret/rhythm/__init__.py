"""The voices, onsets and values of one bar."""
