// Two overruns by one byte, which end no plain Node.
#include "support.h"

// Takes pairs of bytes, and so reads past a Buffer of odd length.
FUNCTION(checksum) {
  ARGUMENTS(1);
  Bytes input;
  if (!get_bytes(env, argv[0], &input)) return NULL;
  uint32_t sum = 0;
  for (size_t index = 0; index < input.length; index += 2)
    sum += input.data[index] << 8 | input.data[index + 1];
  return number(env, sum);
}

// Leaves no room for the NUL, which lands in malloc's slack.
FUNCTION(hex_length) {
  ARGUMENTS(1);
  Bytes input;
  if (!get_bytes(env, argv[0], &input)) return NULL;
  if (input.length < 8) return fail(env, "too short");
  char* volatile hex = malloc(16);
  if (!hex) return fail(env, "out of memory");
  for (size_t index = 0; index < 16; index++)
    hex[index] = "0123456789abcdef"[input.data[index / 2] >> (index % 2 ? 0 : 4) & 15];
  hex[16] = '\0';
  const size_t length = strlen(hex);
  free(hex);
  return number(env, length);
}

EXPORTS(METHOD("checksum", checksum), METHOD("hexLength", hex_length))
