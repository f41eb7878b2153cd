// Two mistakes in one function: each of two blocks is read one byte too far.
#include "objects.h"

FUNCTION(look_up) {
  ARGUMENTS(1);
  uint32_t at;
  if (!get_uint(env, argv[0], &at)) return NULL;
  volatile uint8_t* low = allocate(16);
  volatile uint8_t* high = allocate(32);
  double found = -1;
  if (at % 2) found = low[FIXED ? 15 : 16];
  if (at % 2 == 0) found = 0.5 * high[FIXED ? 31 : 32];
  free((void*)low);
  free((void*)high);
  return number(env, found);
}

EXPORTS(METHOD("lookUp", look_up))
