"""The simplifier: rewrites that make a program cheaper and leave every value as it was."""
