"""Bounded dynamic shapes, as arrays at their bounds and run-time sizes."""
