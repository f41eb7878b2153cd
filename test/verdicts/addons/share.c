// An assertion, and what becomes of it under a bad fix: with -DNDEBUG a division by zero, with -DSPINS a
// hang.
#include <assert.h>

#include "support.h"

FUNCTION(share) {
  ARGUMENTS(1);
  uint32_t parts;
  if (!get_uint(env, argv[0], &parts)) return NULL;
#if FIXED
  if (parts == 0) return fail(env, "there must be a part");
#elif SPINS
  for (volatile uint32_t left = parts; left == 0;) continue;
#endif
  assert(parts != 0);
  return number(env, 360u / parts);
}

EXPORTS(METHOD("share", share))
