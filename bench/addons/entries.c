// ENTRIES functions, which add two numbers, or with CRASHES read through a null pointer.
#include "support.h"

static const double* volatile missing;

FUNCTION(entry) { return CRASHES ? number(env, *missing) : add(env, info); }

NAPI_MODULE_INIT() {
  for (unsigned index = 0; index < ENTRIES; index++) {
    char name[32];
    snprintf(name, sizeof name, "entry%u", index);
    DEFINE(exports, METHOD(name, entry));
  }
  return exports;
}
