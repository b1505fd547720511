"""XLA's HLO text format: the parser and the printer."""
