"""Stage 5e: the words on a page. `attach` says what becomes of each line."""
