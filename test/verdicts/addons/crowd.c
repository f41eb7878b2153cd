// FUNCTIONS functions named `raw…`, and `checked`. On 0 each divides by it, or with -DSPINS never ends,
// or with -DWILD reads where nothing is, which only a fresh Node can confirm.
#include "support.h"

FUNCTION(divide) {
  ARGUMENTS(1);
  uint32_t by;
  if (!get_uint(env, argv[0], &by)) return NULL;
#if FIXED
  if (by == 0) return fail(env, "expected a positive number");
#elif SPINS
  for (volatile uint32_t left = by; left == 0;) continue;
#elif WILD
  if (by == 0) return number(env, *(volatile int*)0x12345678);
#endif
  return number(env, 360u / by);
}

NAPI_MODULE_INIT() {
  for (int index = 0; index < FUNCTIONS; index++) {
    char name[16];
    snprintf(name, sizeof name, "raw%d", index);
    DEFINE(exports, METHOD(name, divide));
  }
  DEFINE(exports, METHOD("checked", divide));
  return exports;
}
