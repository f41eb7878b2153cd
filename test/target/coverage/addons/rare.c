// A fault that no feedback leads to, so that only a great many different inputs find it.
#include "support.h"

enum { KEY_BYTES = 16, BUCKETS = 60013 };

FUNCTION(spread) {
  ARGUMENTS(1);
  Bytes key;
  if (!get_bytes(env, argv[0], &key)) return NULL;
  if (key.length != KEY_BYTES) return fail(env, "the key must be 16 bytes long");
  uint32_t hash = 2166136261u;
  for (size_t index = 0; index < KEY_BYTES; index++) hash = (hash ^ key.data[index]) * 16777619u;
  const volatile uint32_t bucket = hash % BUCKETS + FIXED;
  return number(env, BUCKETS / bucket);
}

EXPORTS(METHOD("spread", spread))
