"""Runs a series of stencils, or many time steps of one, on rows that are still in the cache."""
