// Five mistakes. Each passes a wrapper that another passes too, or lies in a helper that several entries
// share.
#include <string.h>

#include "support.h"

#ifdef INLINED
#define HELPER static inline __attribute__((always_inline))
#else
#define HELPER static __attribute__((noipa))
#endif

static __attribute__((noipa, noreturn)) void die(void) { abort(); }

HELPER char* checked_malloc(size_t size) {
  char* block = malloc(size);
  if (!block) die();
  return block;
}

static __attribute__((noipa)) double weigh(const char* bytes) { return bytes[0]; }

// One leak, for all of its callers.
HELPER bool weigh_text(napi_env env, napi_value value, double* weight) {
  char* copy = checked_malloc(96);
  const bool is_text = get_text(env, value, copy, 96);
  if (is_text) *weight = weigh(copy);
  if (FIXED || !is_text) free(copy);
  return is_text;
}

#define SCALED(name, factor)                                                        \
  FUNCTION(name) {                                                                  \
    ARGUMENTS(1);                                                                   \
    double weight;                                                                  \
    return weigh_text(env, argv[0], &weight) ? number(env, weight * factor) : NULL; \
  }
SCALED(grams, 1000)
SCALED(pounds, 2.2)

// A leak each.
#define FILLED(name, byte)                              \
  FUNCTION(name) {                                      \
    char* block = memset(checked_malloc(96), byte, 96); \
    const double weight = weigh(block);                 \
    if (FIXED) free(block);                             \
    return number(env, weight);                         \
  }
FILLED(ones, 1)
FILLED(twos, 2)

// An abort each.
#define BELOW(name, limit)                                              \
  FUNCTION(name) {                                                      \
    ARGUMENTS(1);                                                       \
    uint32_t value;                                                     \
    if (!get_uint(env, argv[0], &value)) return NULL;                   \
    if (FIXED && !expect(env, value < limit, "too large")) return NULL; \
    if (value >= limit) die();                                          \
    return number(env, value);                                          \
  }
BELOW(hour, 24)
BELOW(minute, 60)

EXPORTS(METHOD("grams", grams), METHOD("pounds", pounds), METHOD("ones", ones), METHOD("twos", twos),
        METHOD("hour", hour), METHOD("minute", minute))
