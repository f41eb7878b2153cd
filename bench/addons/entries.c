// ENTRIES functions, which add two numbers.
#include "support.h"

NAPI_MODULE_INIT() {
  for (unsigned index = 0; index < ENTRIES; index++) {
    char name[32];
    snprintf(name, sizeof name, "entry%u", index);
    DEFINE(exports, METHOD(name, add));
  }
  return exports;
}
