"""New scores from a read one: transposed, with its voices apart, or of some parts only."""
