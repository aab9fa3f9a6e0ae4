"""Verovio lays the music out, and its SVG becomes shapes with exact labels."""
