"""The programs of textbook.py, by subject."""
