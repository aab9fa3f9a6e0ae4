"""From a file to the symbols and words on its pages."""
