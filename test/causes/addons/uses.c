// A fault for each degree of ordinary use. uses.d.ts declares all but `debugDump`.
#include "support.h"

static int* volatile nowhere;

FUNCTION(ratio) {
  ARGUMENTS(1);
  uint32_t by = 0;
  napi_get_value_uint32(env, argv[0], &by);
#if FIXED
  if (by == 0) return fail(env, "expected a positive number");
#endif
  return number(env, 99u / by);
}

FUNCTION(label) {
  ARGUMENTS(1);
#if !FIXED
  if (!has_type(env, argv[0], napi_string)) *nowhere = 1;
#endif
  return argv[0];
}

FUNCTION(debug_dump) { return FIXED ? NULL : number(env, *nowhere); }

EXPORTS(METHOD("ratio", ratio), METHOD("label", label), METHOD("debugDump", debug_dump))
