"""StableHLO and JAX programs, which jaxlib turns into HLO text for our parser."""
