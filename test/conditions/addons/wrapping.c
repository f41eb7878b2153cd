// A length that is kept in 24 bits, so that the copy of an input past 16 MiB gets too small a block.
#include "objects.h"

FUNCTION(checksum) {
  ARGUMENTS(1);
  Bytes input;
  if (!get_bytes(env, argv[0], &input)) return NULL;
  if (input.length == 0) return number(env, 0);
  const size_t room = FIXED ? input.length : input.length & 0xffffff;
  volatile uint8_t* copy = allocate(room + 1);
  memcpy((void*)copy, input.data, input.length);
  const uint32_t sum = copy[0] + copy[input.length - 1];
  free((void*)copy);
  return number(env, sum);
}

EXPORTS(METHOD("checksum", checksum))
