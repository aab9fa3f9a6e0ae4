"""Staff images to token sequences: data sets, networks, the page reader's answer, and their scores."""
