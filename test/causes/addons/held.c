// Two functions that each lose a reference, which a sound wrapper has made for them.
#include "support.h"

static inline napi_ref hold(napi_env env, napi_value value) {
  napi_ref held;
  return napi_create_reference(env, value, 1, &held) ? NULL : held;
}

FUNCTION(watch) {
  ARGUMENTS(1);
  if (!expect_function(env, argv[0])) return NULL;
  napi_ref listener = hold(env, argv[0]);
  if (FIXED) napi_delete_reference(env, listener);
  return text(env, "watched");
}

FUNCTION(when_done) {
  ARGUMENTS(1);
  if (!expect_function(env, argv[0])) return NULL;
  napi_ref callback = hold(env, argv[0]);
  if (FIXED) napi_delete_reference(env, callback);
  return number(env, 1);
}

EXPORTS(METHOD("watch", watch), METHOD("whenDone", when_done))
