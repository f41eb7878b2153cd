// A parser of lists such as `[1,[2]]`, which recurses as deep as its input. It refuses what is not well
// formed.
#include "objects.h"

static bool is_balanced(const char* text) {
  long open = 0;
  for (; *text && open >= 0; text++) open += (*text == '[') - (*text == ']');
  return open == 0;
}

static const char* skip_list(const char* at, int depth) {
  if (*at++ != '[' || (FIXED && depth > 1000)) return NULL;
  while (at && *at != ']') {
    if (*at == '[') {
      at = skip_list(at, depth + 1);
    } else if (*at == ',' || (*at >= '0' && *at <= '9')) {
      at++;
    } else {
      return NULL;
    }
  }
  return at ? at + 1 : NULL;
}

FUNCTION(parse) {
  ARGUMENTS(1);
  size_t length;
  if (napi_get_value_string_utf8(env, argv[0], NULL, 0, &length) != napi_ok)
    return fail(env, "expected a string");
  char* source = allocate(length + 1);
  napi_get_value_string_utf8(env, argv[0], source, length + 1, NULL);
  const char* end = is_balanced(source) ? skip_list(source, 0) : NULL;
  const bool is_whole = end && !*end;
  free(source);
  return is_whole ? number(env, length) : fail(env, "expected a list such as [1,[2]]");
}

EXPORTS(METHOD("parse", parse))
