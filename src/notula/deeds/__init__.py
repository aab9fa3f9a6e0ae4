"""Classify, divide and search handwritten deeds from a recogniser's uncertain words.

    formats, sources, corpus      files -> words with probabilities
    weights, views, classifier    words -> the type of a deed
    segmenter                     pages -> where deeds start
    labels, model, evaluation     training, using and measuring both
    index, query, search          words -> pages

Nothing is imported here, so that a search does not wait for the libraries that training needs.
"""
