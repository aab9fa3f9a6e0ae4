"""Finding lines of text on a page, and reading them."""
