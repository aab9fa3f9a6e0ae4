"""Classify, divide and search handwritten deeds from a recogniser's uncertain words.

    archives, copies, exports       folders, zips and METS -> pages, each once
    formats, sources, corpus        pages -> words with probabilities
    weights, views, classifier      words -> the type of a deed
    segmenter, extents              pages -> where deeds start
    labels, model, evaluation       training, using and measuring both
    priority, results               what a person should check, and the tables that keep their checks
    index, query, search, context   words -> pages

Nothing is imported here, so that a search does not wait for the libraries that training needs.
"""
