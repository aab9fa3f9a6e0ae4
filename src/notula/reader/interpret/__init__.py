"""From the records of all pages to a score. No pixels are needed, so a correction takes effect at once.

Lengths are in staff spaces, and times in quarter notes. A cost is roughly negative log odds.
"""
