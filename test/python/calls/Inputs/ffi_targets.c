/* Handlers of XLA's FFI, on its C API. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "xla/ffi/api/c_api.h"

static int is_query(XLA_FFI_CallFrame *frame) {
  if (!frame->extension_start) return 0;
  XLA_FFI_Metadata *metadata = ((XLA_FFI_Metadata_Extension *)frame->extension_start)->metadata;
  metadata->api_version.major_version = XLA_FFI_API_MAJOR;
  metadata->api_version.minor_version = XLA_FFI_API_MINOR;
  metadata->traits = 0;
  metadata->state_type_id.type_id = 0;
  return 1;
}

static XLA_FFI_Error *failure(const XLA_FFI_Api *api, const char *message) {
  XLA_FFI_Error_Create_Args args = {XLA_FFI_Error_Create_Args_STRUCT_SIZE, NULL, message,
                                    XLA_FFI_Error_Code_INVALID_ARGUMENT};
  return api->XLA_FFI_Error_Create(&args);
}

static char *put(char *out, const void *data, size_t size) {
  return (char *)memcpy(out, data, size) + size;
}

static size_t width(XLA_FFI_DataType type) {
  const size_t widths[] = {0, 1, 1, 2, 4, 8, 1, 2, 4, 8, 2, 4, 8, 0, 0, 8};
  return widths[type];
}

static char *put_attributes(char *out, const XLA_FFI_Attrs *attrs) {
  for (int i = 0; i < attrs->size; i++) {
    out = put(out, attrs->names[i]->ptr, attrs->names[i]->len);
    *out++ = attrs->types[i];
    XLA_FFI_Scalar *scalar = attrs->attrs[i];
    XLA_FFI_Array *array = attrs->attrs[i];
    XLA_FFI_ByteSpan *text = attrs->attrs[i];
    if (attrs->types[i] == XLA_FFI_AttrType_DICTIONARY) {
      out = put_attributes(out, attrs->attrs[i]);
    } else if (attrs->types[i] == XLA_FFI_AttrType_STRING) {
      out = put(out, text->ptr, text->len);
    } else if (attrs->types[i] == XLA_FFI_AttrType_SCALAR) {
      *out++ = scalar->dtype;
      out = put(out, scalar->value, width(scalar->dtype));
    } else {
      *out++ = array->dtype;
      out = put(out, array->data, array->size * width(array->dtype));
    }
  }
  return out;
}

/* Writes all that it is given into its result. */
XLA_FFI_Error *describe(XLA_FFI_CallFrame *frame) {
  if (is_query(frame)) return NULL;
  XLA_FFI_Buffer *result = frame->rets.rets[0];
  char *out = put_attributes(memset(result->data, 0, result->dims[0]), &frame->attrs);
  for (int i = 0; i < frame->args.size; i++) {
    XLA_FFI_Buffer *x = frame->args.args[i];
    size_t bytes = width(x->dtype);
    *out++ = x->dtype;
    for (int axis = 0; axis < x->rank; axis++) bytes *= (*out++ = x->dims[axis]);
    out = put(out, x->data, bytes);
  }
  return NULL;
}

/* Adds to each of six numbers its position in memory, in place. */
XLA_FFI_Error *count_up(XLA_FFI_CallFrame *frame) {
  if (is_query(frame)) return NULL;
  float *x = ((XLA_FFI_Buffer *)frame->rets.rets[0])->data;
  if (x[0] < 0) return failure(frame->api, "negative count");
  for (int i = 0; i < 6; i++) x[i] += i;
  return NULL;
}

typedef struct {
  const XLA_FFI_Api *api;
  XLA_FFI_Future *future;
  float x, *result;
} Promise;

static void *keep_promise(void *pointer) {
  Promise promise = *(Promise *)pointer;
  free(pointer);
  usleep(5000);
  *promise.result = 10 * promise.x;
  XLA_FFI_Future_SetAvailable_Args done = {sizeof done, NULL, promise.future};
  XLA_FFI_Future_SetError_Args failed = {sizeof failed, NULL, promise.future};
  if (promise.x >= 0) return promise.api->XLA_FFI_Future_SetAvailable(&done);
  failed.error = failure(promise.api, "too late");
  return promise.api->XLA_FFI_Future_SetError(&failed);
}

/* Returns a future, and finishes on another thread. */
XLA_FFI_Error *later(XLA_FFI_CallFrame *frame) {
  if (is_query(frame)) return NULL;
  XLA_FFI_Future_Create_Args made = {sizeof made};
  frame->api->XLA_FFI_Future_Create(&made);
  XLA_FFI_Buffer *x = frame->args.args[0], *result = frame->rets.rets[0];
  Promise *promise = malloc(sizeof(Promise));
  *promise = (Promise){frame->api, frame->future = made.future, *(float *)x->data, result->data};
  pthread_t thread;
  pthread_create(&thread, NULL, keep_promise, promise);
  pthread_detach(thread);
  return NULL;
}

XLA_FFI_Error *nothing(XLA_FFI_CallFrame *frame) {
  is_query(frame);
  return NULL;
}
