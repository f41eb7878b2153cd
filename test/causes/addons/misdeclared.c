// `period` takes a string, whatever its declaration says, and asserts its form. `span` asserts its type too.
// `colour` asserts the type of its argument, and refuses every name but one.
#include <assert.h>
#include <string.h>

#include "support.h"

FUNCTION(period) {
  ARGUMENTS(1);
  char text[16];
  size_t length;
  if (napi_get_value_string_utf8(env, argv[0], text, sizeof text, &length) != napi_ok)
    return fail(env, "expected a string");
#if FIXED
  if (length == 0) return fail(env, "expected a period");
#endif
  assert(length > 0);
  return number(env, length);
}

FUNCTION(span) {
  ARGUMENTS(1);
  size_t length;
  const napi_status status = napi_get_value_string_utf8(env, argv[0], NULL, 0, &length);
#if FIXED
  if (status != napi_ok || length == 0) return fail(env, "expected a span");
#endif
  assert(status == napi_ok);
  assert(length > 0);
  return number(env, length);
}

FUNCTION(colour) {
  ARGUMENTS(1);
  napi_valuetype type;
  napi_typeof(env, argv[0], &type);
#if FIXED
  if (type != napi_string) return fail(env, "expected a string");
#endif
  assert(type == napi_string);
  char name[16];
  napi_get_value_string_utf8(env, argv[0], name, sizeof name, NULL);
  return strcmp(name, "teal") == 0 ? number(env, 1) : fail(env, "unknown colour");
}

EXPORTS(METHOD("period", period), METHOD("span", span), METHOD("colour", colour))
