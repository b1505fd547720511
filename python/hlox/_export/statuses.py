"""What the functions of an exported library return. library.h has the same numbers."""

#: In order from 0: the end of each one's macro, and its meaning.
STATUSES = {
    "OK": "success",
    "ERROR_SIZE": "a size is negative or past its bound",
    "ERROR_MEMORY": "out of memory",
    "ERROR_CALL": "a custom call or an assertion failed",
    "ERROR_CPU": "this CPU lacks instructions that the library needs",
    "ERROR_NO_WEIGHTS": "the weights file cannot be read, or has not been loaded",
    "ERROR_SHORT_WEIGHTS": "the weights file is cut short",
    "ERROR_FOREIGN_WEIGHTS": "the weights file does not belong to this library",
    "ERROR_DAMAGED_WEIGHTS": "the weights file is damaged",
}
