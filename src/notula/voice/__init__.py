"""Acoustic measures of voice recordings, and screening with them."""
