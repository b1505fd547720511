"""Makes an update of part of an array cost what it touches, however the program spells it."""
