// Knows the typed arrays of Node 20, and takes for granted that there are no others.
#include "support.h"

static const size_t WIDTHS[] = {1, 1, 1, 2, 2, 4, 4, 4, 8, 8, 8};

FUNCTION(elements_in) {
  ARGUMENTS(1);
  napi_typedarray_type type;
  if (napi_get_typedarray_info(env, argv[0], &type, NULL, NULL, NULL, NULL) != napi_ok)
    return fail(env, "expected a typed array");
  if ((size_t)type < COUNT(WIDTHS)) return number(env, 64 / WIDTHS[type]);
  if (!FIXED) abort();
  return fail(env, "unknown type of array");
}

EXPORTS(METHOD("elementsIn", elements_in))
