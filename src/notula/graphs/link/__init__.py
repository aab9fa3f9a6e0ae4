"""Edges from known symbols."""
