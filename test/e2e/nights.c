// The addon of nights.test.ts, which builds it anew for each night.
#include "support.h"

// Moves every later line, and every later instruction.
#if SHIFTED
#line 500
static napi_value sum_twice(napi_env env, napi_callback_info info) {
  return add(env, info) ? add(env, info) : NULL;
}
#define SUM sum_twice
#else
#define SUM add
#endif

// Two faults of one kind, which differ by their line alone.
FUNCTION(cells) {
  ARGUMENTS(2);
  uint32_t rows, columns;
  if (!get_uint(env, argv[0], &rows) || !get_uint(env, argv[1], &columns)) return NULL;
  uint32_t height = 600 / rows;
#if !REGRESSED
  if (columns == 0) return fail(env, "columns must be positive");
#endif
  uint32_t width = 800 / columns;
  return number(env, height * width);
}

FUNCTION(level) {
  ARGUMENTS(1);
  uint32_t value;
  if (!get_uint(env, argv[0], &value)) return NULL;
#if FIXED
  if (value > 9) return fail(env, "level is out of range");
#endif
  if (value > 9) abort();
  return number(env, value);
}

EXPORTS(METHOD("add", SUM), METHOD("cells", cells), METHOD("level", level))
