"""Printing: Verovio engraves the pages as SVG, and their shapes and text are redrawn in a PDF."""
