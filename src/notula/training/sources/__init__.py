"""Where the detector's samples come from: scores become sheets, and sheets become windows with their targets."""
