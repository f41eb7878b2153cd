// Mistakes of callers that strike in helpers which are sound. -DLATER adds a caller with a mistake of its own
// to each.
#include <string.h>

#include "support.h"

#ifndef LATER
#define LATER 0
#endif

typedef struct {
  char* text;
  size_t length;
} Builder;

static __attribute__((noipa)) uint32_t pair_at(const uint8_t* at) { return at[0] + 256 * at[1]; }

static __attribute__((noipa)) void insist(bool holds) {
  if (!holds) abort();
}

static __attribute__((noipa)) void reserve(Builder* builder, size_t more) {
  builder->text = realloc(builder->text, builder->length + more + 32);
}

static __attribute__((noipa)) void append(Builder* builder, const char* word) {
  reserve(builder, strlen(word));
  builder->length += strlen(strcpy(builder->text + builder->length, word));
}

#define CALLERS(suffix, at, is_sound)                                                            \
  FUNCTION(pair##suffix) {                                                                       \
    ARGUMENTS(1);                                                                                \
    Bytes bytes;                                                                                 \
    if (!get_bytes(env, argv[0], &bytes) || !expect(env, bytes.length > at + is_sound, "short")) \
      return NULL;                                                                               \
    return number(env, pair_at(bytes.data + at));                                                \
  }                                                                                              \
  FUNCTION(limit##suffix) {                                                                      \
    ARGUMENTS(1);                                                                                \
    uint32_t value;                                                                              \
    if (!get_uint(env, argv[0], &value)) return NULL;                                            \
    insist(is_sound || value <= at);                                                             \
    return number(env, value);                                                                   \
  }                                                                                              \
  FUNCTION(name##suffix) {                                                                       \
    Builder builder = {0};                                                                       \
    append(&builder, #suffix);                                                                   \
    napi_value name = text(env, builder.text);                                                   \
    if (is_sound) free(builder.text);                                                            \
    return name;                                                                                 \
  }
CALLERS(Old, 0, FIXED)
CALLERS(New, 1, !LATER)

EXPORTS(METHOD("pairOld", pairOld), METHOD("limitOld", limitOld), METHOD("nameOld", nameOld),
        METHOD("pairNew", pairNew), METHOD("limitNew", limitNew), METHOD("nameNew", nameNew))
