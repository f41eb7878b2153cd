// One mistake: the constructor gives an object without its table when the size is 0.
#include <assert.h>

#include "objects.h"

typedef struct {
  uint32_t size;
  uint32_t* table;
} Font;

static void free_font(napi_env env, void* data, void* hint) {
  free(((Font*)data)->table);
  free(data);
}

TYPE(font_type, "Font", free_font);

FUNCTION(new_font) {
  ARGUMENTS(1);
  uint32_t size;
  if (!expect_new(env, info) || !get_uint(env, argv[0], &size)) return NULL;
#if FIXED
  if (size == 0) return fail(env, "the size must be positive");
#endif
  Font* font = allocate(sizeof *font);
  *font = (Font){size, size ? allocate(16) : NULL};
  return wrap(env, self, &font_type, font);
}

#define MEASURE(name, result)                   \
  FUNCTION(name) {                              \
    ARGUMENTS(1);                               \
    Font* font = unwrap(env, self, &font_type); \
    return font ? number(env, result) : NULL;   \
  }
MEASURE(ascent, font->table[1])
MEASURE(per_inch, 72 / font->size)
MEASURE(weight, (assert(font->table), 400))

NAPI_MODULE_INIT() {
  DEFINE_CLASS(exports, "Font", new_font, METHOD("ascent", ascent), METHOD("perInch", per_inch),
               METHOD("weight", weight));
  return exports;
}
