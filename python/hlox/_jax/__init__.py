"""Running JAX programs."""
