// Calls a handler of XLA's foreign function interface, from inside the one that XLA called us by.

#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <xla/ffi/api/c_api.h>

#include "calls.h"
#include "float_mode.h"

// ffi.py fills these three.
typedef struct {
  int64_t dtype, rank;
  int64_t *dims;
} Buffer;

typedef struct {
  const char *name;
  int64_t name_size, type, dtype, size;
  void *data;
  int64_t first_child;  // A dictionary's entries are `size` attributes from this one on.
} Attribute;

typedef struct {
  const Buffer *buffers;
  const Attribute *attributes;  // The first is the dictionary of all the others.
  int64_t attribute_count;
} Call;

typedef union {
  XLA_FFI_Scalar scalar;
  XLA_FFI_Array array;
  XLA_FFI_ByteSpan text;
  XLA_FFI_Attrs dictionary;
} Value;

// XLA has no way to wait for one of its futures, so a handler that returns one is given ours.
struct XLA_FFI_Future {
  sem_t done;
  XLA_FFI_Error *error;
};
typedef struct {
  XLA_FFI_Api api;
  char room_for_a_later_version[512];
} Api;

static XLA_FFI_Error *create_future(XLA_FFI_Future_Create_Args *args) {
  args->future = calloc(1, sizeof(XLA_FFI_Future));
  sem_init(&args->future->done, 0, 0);
  return NULL;
}

static XLA_FFI_Error *set_available(XLA_FFI_Future_SetAvailable_Args *args) {
  sem_post(&args->future->done);
  return NULL;
}

static XLA_FFI_Error *set_error(XLA_FFI_Future_SetError_Args *args) {
  args->future->error = args->error;
  sem_post(&args->future->done);
  return NULL;
}

static XLA_FFI_Error *await(XLA_FFI_Future *future) {
  while (sem_wait(&future->done)) continue;  // A signal came.
  XLA_FFI_Error *error = future->error;
  free(future);
  return error;
}

// A handler's threads may use the table after its future is set, so it is never freed.
static const XLA_FFI_Api *with_our_futures(const XLA_FFI_Api *xlas) {
  static Api *_Atomic made;
  Api *ours = made;
  if (!ours) {
    ours = calloc(1, sizeof(Api));
    memcpy(ours, xlas, xlas->struct_size < sizeof(Api) ? xlas->struct_size : sizeof(Api));
    ours->api.XLA_FFI_Future_Create = create_future;
    ours->api.XLA_FFI_Future_SetAvailable = set_available;
    ours->api.XLA_FFI_Future_SetError = set_error;
    made = ours;
  }
  return &ours->api;
}

int32_t hlox_call_ffi(hlox_context *context, const hlox_site *site, void **pointers, int64_t) {
  const Call *call = site->data;
  const XLA_FFI_CallFrame *outer = context->ffi_frame;

  int64_t count = site->operands + site->results + 1;  // C has no empty arrays.
  XLA_FFI_Buffer buffers[count];
  XLA_FFI_ArgType operand_types[count];
  XLA_FFI_RetType result_types[count];
  void *described[count];
  for (int64_t n = 0; n < count - 1; n++) {
    const Buffer *x = &call->buffers[n];
    buffers[n] =
        (XLA_FFI_Buffer){XLA_FFI_Buffer_STRUCT_SIZE, NULL, x->dtype, pointers[n], x->rank, x->dims};
    described[n] = &buffers[n];
    operand_types[n] = XLA_FFI_ArgType_BUFFER;
    result_types[n] = XLA_FFI_RetType_BUFFER;
  }

  count = call->attribute_count;
  XLA_FFI_AttrType types[count];
  XLA_FFI_ByteSpan spans[count], *names[count];
  Value values[count];
  void *attributes[count];
  for (int64_t n = 0; n < count; n++) {
    const Attribute *x = &call->attributes[n];
    int64_t first = x->first_child;
    spans[n] = (XLA_FFI_ByteSpan){x->name, x->name_size};
    names[n] = &spans[n];
    attributes[n] = &values[n];
    switch (types[n] = x->type) {
      case XLA_FFI_AttrType_SCALAR: values[n].scalar = (XLA_FFI_Scalar){x->dtype, x->data}; break;
      case XLA_FFI_AttrType_ARRAY: values[n].array = (XLA_FFI_Array){x->dtype, x->size, x->data}; break;
      case XLA_FFI_AttrType_STRING: values[n].text = (XLA_FFI_ByteSpan){x->data, x->size}; break;
      case XLA_FFI_AttrType_DICTIONARY:
        values[n].dictionary = (XLA_FFI_Attrs){
            XLA_FFI_Attrs_STRUCT_SIZE, NULL, x->size, types + first, names + first, attributes + first};
    }
  }

  XLA_FFI_CallFrame frame = {
      .struct_size = XLA_FFI_CallFrame_STRUCT_SIZE,
      .api = with_our_futures(outer->api),
      .ctx = outer->ctx,
      .stage = XLA_FFI_ExecutionStage_EXECUTE,
      .args = {XLA_FFI_Args_STRUCT_SIZE, NULL, site->operands, operand_types, described},
      .rets = {XLA_FFI_Rets_STRUCT_SIZE, NULL, site->results, result_types,
               described + site->operands},
      .attrs = values[0].dictionary,
  };
  hlox_float_mode ours = hlox_get_float_mode();
  context->error = ((XLA_FFI_Handler *)site->target)(&frame);
  hlox_set_float_mode(ours);
  if (!context->error && frame.future) context->error = await(frame.future);
  return context->error ? HLOX_FFI_ERROR : HLOX_OK;
}
