"""The page for checking and correcting readings, and the HTTP interface."""
