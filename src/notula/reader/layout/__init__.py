"""From one page's symbols and words to its record: systems, bars, chords, and what is attached to them.

Lengths are in staff spaces, and y grows downwards. A cost is roughly negative log odds.
"""
