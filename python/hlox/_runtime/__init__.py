"""From a computation to a running program: the cache, the call, arguments and results."""
