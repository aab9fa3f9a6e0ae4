"""Find a tune, or its words, in a collection that nobody has proofread.

sources                     the files to index, and how each is read
notes, midi_notes, melodies a score's notes -> its voices and top lines, and its words
entry, segment, index       what is kept of a document; many of those, sorted for search; building and extending
phrase, search, alignment   a query -> likely places -> their probabilities
"""
