"""hlox as JAX's compiler: JAX keeps its CPU client, and each module becomes a call of ours."""
