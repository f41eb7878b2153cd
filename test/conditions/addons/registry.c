// State of the whole process, which the first environment to end frees for all.
#include "objects.h"

static int* names;

static void leave(void* unused) {
  if (FIXED) return;
  free(names);
  names = NULL;
}

FUNCTION(count) { return number(env, names[0]); }

NAPI_MODULE_INIT() {
  if (!names) names = allocate(sizeof *names);
  napi_add_env_cleanup_hook(env, leave, env);
  DEFINE(exports, METHOD("count", count));
  return exports;
}
