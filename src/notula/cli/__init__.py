"""The command line: a thin file for each command group. Heavy imports wait until a command runs."""
