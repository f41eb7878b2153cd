// One function leaves a state in which another divides by zero. Neither takes an object.
#include "support.h"

static __thread uint32_t per_unit = 1;

FUNCTION(use_unit) {
  ARGUMENTS(1);
  char unit[8];
  if (!get_text(env, argv[0], unit, sizeof unit)) return NULL;
  if (!expect(env, !strcmp(unit, "inch") || !strcmp(unit, "none"), "there is no such unit")) return NULL;
  per_unit = unit[0] == 'i' ? 72 : FIXED;
  return NULL;
}

FUNCTION(page_width) { return number(env, 612 / per_unit); }

EXPORTS(METHOD("useUnit", use_unit), METHOD("pageWidth", page_width))
