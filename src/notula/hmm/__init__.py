"""Hidden Markov models: the recursions, Gaussian-mixture models, and a classifier made of them."""
