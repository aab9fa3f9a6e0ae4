"""From the image of one note group to its symbols and their graph, learned without the symbols' positions."""
