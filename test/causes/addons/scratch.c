// A helper loses its scratch block when it fails, and one of its callers loses the copy that it returns.
#include "support.h"

static __attribute__((noipa)) char* copy_of(napi_env env, napi_value value) {
  char* scratch = malloc(64);
  if (!get_text(env, value, scratch, 64)) {
    if (FIXED) free(scratch);
    return NULL;
  }
  const size_t size = strlen(scratch) + 1;
  char* copy = memcpy(malloc(size), scratch, size);
  free(scratch);
  return copy;
}

#define ECHO(name, frees)                \
  FUNCTION(name) {                       \
    ARGUMENTS(1);                        \
    char* copy = copy_of(env, argv[0]);  \
    if (!copy) return NULL;              \
    napi_value result = text(env, copy); \
    if (frees) free(copy);               \
    return result;                       \
  }
ECHO(careful, 1)
ECHO(careless, FIXED)

EXPORTS(METHOD("careful", careful), METHOD("careless", careless))
