// One function keeps a pointer into its argument, which another reads. Neither gives or takes a handle.
#include "support.h"

static __thread const uint8_t* key;

FUNCTION(setKey) {
  ARGUMENTS(1);
  Bytes given;
  if (!get_bytes(env, argv[0], &given)) return NULL;
  if (given.length == 0) return fail(env, "expected a key");
#if FIXED
  static __thread uint8_t copy;
  copy = given.data[0];
  key = &copy;
#else
  key = given.data;
#endif
  return NULL;
}

FUNCTION(sign) {
  static const uint8_t none;
  return number(env, *(key ? key : &none));
}

EXPORTS(METHOD("setKey", setKey), METHOD("sign", sign))
