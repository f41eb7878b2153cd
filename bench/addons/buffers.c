// Takes a Buffer, allocates, and gives a Buffer back: something for each memory detector to watch.
#include "support.h"

FUNCTION(reverse) {
  ARGUMENTS(1);
  Bytes input;
  if (!get_bytes(env, argv[0], &input)) return NULL;
  // The limit keeps the work of a call small, whatever the fuzzer passes.
  const size_t length = input.length < 256 ? input.length : 256;
  uint8_t* reversed = malloc(length + 1);
  if (!reversed) return fail(env, "out of memory");
  for (size_t index = 0; index < length; index++) reversed[index] = input.data[length - 1 - index];
  napi_value result = NULL;
  napi_create_buffer_copy(env, length, reversed, NULL, &result);
  free(reversed);
  return result;
}

EXPORTS(METHOD("reverse", reverse))
