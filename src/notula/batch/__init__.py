"""Reading many files, or a long one, on every core or on a cluster. `runner` ties it together."""
