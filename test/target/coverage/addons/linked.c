// An addon whose work is in a shared library, and partly behind a value that no call can set.
#include "support.h"

unsigned classify(unsigned value);
unsigned expand(unsigned value);

static volatile uint32_t licence;

FUNCTION(grade) {
  ARGUMENTS(1);
  uint32_t value;
  if (!get_uint(env, argv[0], &value)) return NULL;
  if (licence == 7341) return number(env, expand(value));  // the branch
  return number(env, classify(value));
}

EXPORTS(METHOD("grade", grade))  // only at load
