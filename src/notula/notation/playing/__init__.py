"""From a score to what is heard: the order of its bars, its tempo, its loudness and its sounds."""
