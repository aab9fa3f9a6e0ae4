"""Changes that a person makes to the pages' records, and the saved readings that keep them. Nothing here knows HTTP."""
