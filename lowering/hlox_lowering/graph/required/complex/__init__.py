"""The removal of complex types: each complex array becomes a pair of real ones."""
