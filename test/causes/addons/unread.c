// Two leaks in a helper that is inlined. Neither block is read, so no use shows who had it last.
#include "support.h"

static __attribute__((noipa)) char* copy_text(napi_env env, napi_value value, size_t room) {
  char* copy = malloc(room);
  if (copy && get_text(env, value, copy, room)) return copy;
  free(copy);
  return NULL;
}

static inline __attribute__((always_inline)) int rank(napi_env env, napi_value value, bool is_title) {
  if (is_title) {
    char* title = copy_text(env, value, 64);
    if (FIXED) free(title);
    return title ? 1 : 0;
  }
  char* note = copy_text(env, value, 256);
  if (FIXED || FIRST_ONLY) free(note);
  return note ? 7 : 0;
}

FUNCTION(grade) {
  ARGUMENTS(2);
  bool is_title;
  if (!get_bool(env, argv[1], &is_title)) return NULL;
  const int found = rank(env, argv[0], is_title);
  return found ? number(env, found) : NULL;
}

EXPORTS(METHOD("grade", grade))
