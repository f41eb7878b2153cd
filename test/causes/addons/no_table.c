// A constructor may leave an object without its table. Two methods throw for that, and each lacks its
// `return`.
#include "objects.h"

typedef struct {
  const int32_t* table;
} Scale;

static const int32_t kTable[] = {3, 5};

TYPE(scale_type, "Scale", free_data);

FUNCTION(new_scale) {
  ARGUMENTS(1);
  uint32_t base;
  if (!expect_new(env, info) || !get_uint(env, argv[0], &base)) return NULL;
  Scale* scale = allocate(sizeof *scale);
  scale->table = base > 0 ? kTable : NULL;
  return wrap(env, self, &scale_type, scale);
}

static __attribute__((noipa)) int32_t look_up(const int32_t* table, int at) { return table[at]; }

#define READER(name, at)                             \
  FUNCTION(name) {                                   \
    ARGUMENTS(1);                                    \
    Scale* scale = unwrap(env, self, &scale_type);   \
    if (!scale) return NULL;                         \
    if (!scale->table) {                             \
      napi_throw_error(env, NULL, "it has no base"); \
      if (FIXED) return NULL;                        \
    }                                                \
    return number(env, look_up(scale->table, at));   \
  }
READER(low, 0)
READER(high, 1)

NAPI_MODULE_INIT() {
  DEFINE_CLASS(exports, "Scale", new_scale, METHOD("low", low), METHOD("high", high));
  return exports;
}
