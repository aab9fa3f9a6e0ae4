"""Recordings of a score, played on sampled sounds."""
