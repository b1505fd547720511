// The calls that need nothing but C, so that an export can make them too.

#include "calls.h"

#include <stddef.h>

#include "float_mode.h"

// XLA's convention for custom calls on CPUs. A target may leave out the last three parameters.
typedef void Target(void *out, const void **in, const char *opaque, size_t, const char **error);

int32_t hlox_call_c(hlox_context *context, const hlox_site *site, void **buffers, int64_t) {
  void **results = buffers + site->operands;
  const char *error = NULL;
  hlox_float_mode ours = hlox_get_float_mode();
  ((Target *)site->target)(site->returns_tuple ? results : *results, (const void **)buffers,
                           site->data, site->size, &error);
  hlox_set_float_mode(ours);
  context->error = (void *)error;
  return error ? HLOX_CALL_FAILED : HLOX_OK;
}

int32_t hlox_call_fail(hlox_context *context, const hlox_site *site, void **, int64_t) {
  context->error = (void *)site->data;
  return HLOX_CALL_FAILED;
}
