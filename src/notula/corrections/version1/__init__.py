"""Open a page that version 1 stored.

That version kept each page twice: as a graph of symbols, with boxes in the scan's pixels, and as bars of events. Only
heads, rests and tuplet numbers led from the one to the other. The rest are matched here, by edge or by place.
"""
