// Why this thread's last call failed, for a library whose programs call out or make assertions.

#include <string.h>

static thread_local char failure[512];

// A copy, since the target that gave the message may free it.
void hlox_keep_failure(const char *message) { strncpy(failure, message, sizeof failure - 1); }

const char *hlox_last_failure(void) { return failure; }
