"""Notation graphs of handwriting: linking symbols, reading note groups and reading whole pages."""
