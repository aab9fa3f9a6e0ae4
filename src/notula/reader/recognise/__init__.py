"""From a file to the symbols and words on each page. Nothing here knows of bars."""
