"""Writes plans as vector code."""
