// Two parsers whose faults lie behind valid input. With FIXED set, both are sound.
#include "support.h"

#ifndef FIXED
#define FIXED 0
#endif

static const char* skip(const char* at, const char* characters) { return at + strspn(at, characters); }

// Reads a JSON value, and gives its end or NULL. Arrays are counted in `depth`.
static const char* read_value(const char* at, int depth, int* deepest) {
  at = skip(at, " ");
  if (depth > *deepest) *deepest = depth;
  if (*at == '"') return (at = strchr(at + 1, '"')) ? at + 1 : NULL;
  if (*at != '[' && *at != '{') {
    const char* end = skip(at, "0123456789+-.eEtrufalsn");
    return end > at ? end : NULL;
  }
  const bool is_object = *at == '{';
  const char closer = is_object ? '}' : ']';
  if (at[1] == closer) return at + 2;
  do {
    if (is_object && (!(at = read_value(at + 1, depth, deepest)) || *(at = skip(at, " ")) != ':'))
      return NULL;
    if (!(at = read_value(at + 1, depth + !is_object, deepest))) return NULL;
  } while (*(at = skip(at, " ")) == ',');
  return *at == closer ? at + 1 : NULL;
}

// Fails on a valid document with arrays nested eight deep.
FUNCTION(measure) {
  ARGUMENTS(1);
  napi_value field;
  Bytes source;
  char json[512] = {0};
  if (!get_field(env, argv[0], "source", &field) || !get_bytes(env, field, &source)) return NULL;
  if (source.length == 0 || source.length >= sizeof json) return fail(env, "wrong size");
  memcpy(json, source.data, source.length);
  int deepest = 0;
  if (read_value(json, 0, &deepest) != json + source.length) return fail(env, "not JSON");
  if (!FIXED && deepest >= 8) abort();
  return number(env, deepest);
}

static uint32_t big_endian(const uint8_t* at) {
  return (uint32_t)at[0] << 24 | at[1] << 16 | at[2] << 8 | at[3];
}

static uint32_t checksum(const uint8_t* data, size_t length) {
  uint32_t sum = ~0u;
  for (size_t bit = 0; bit < 8 * length; bit++)
    sum = sum >> 1 ^ (0xedb88320 & -((sum ^ data[bit / 8] >> bit % 8) & 1));
  return ~sum;
}

// Fails on a PNG of no height whose checksum is right.
FUNCTION(aspect) {
  ARGUMENTS(1);
  Bytes png;
  if (!get_bytes(env, argv[0], &png)) return NULL;
  if (png.length < 33 || memcmp(png.data, "\x89PNG\r\n\x1a\n\0\0\0\rIHDR", 16) != 0 ||
      checksum(png.data + 12, 17) != big_endian(png.data + 29))
    return fail(env, "not a PNG");
  const uint32_t height = big_endian(png.data + 20);
  if (FIXED && height == 0) return fail(env, "no height");
  return number(env, big_endian(png.data + 16) / height);
}

EXPORTS(METHOD("measure", measure), METHOD("aspect", aspect))
