// Four functions that take a second, and behind them `last`, which never ends unless it is FIXED.
#include <time.h>

#include "support.h"

FUNCTION(dawdle) {
  ARGUMENTS(1);
  uint32_t count;
  if (!get_uint(env, argv[0], &count)) return NULL;
  for (clock_t end = clock() + CLOCKS_PER_SEC; clock() < end;) continue;
  return number(env, count);
}

FUNCTION(last) {
  ARGUMENTS(1);
  uint32_t count;
  if (!get_uint(env, argv[0], &count)) return NULL;
#if !FIXED
  for (volatile bool isWaiting = true; isWaiting;) continue;
#endif
  return number(env, count);
}

EXPORTS(METHOD("a", dawdle), METHOD("b", dawdle), METHOD("c", dawdle), METHOD("d", dawdle),
        METHOD("last", last))
