// Each function meets a refusal of the sandbox and then may crash. Only in `separator` is the crash its own
// mistake.
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "support.h"

static FILE* table;

FUNCTION(separator) {
  ARGUMENTS(1);
  char line[32];
  if (!get_text(env, argv[0], line, sizeof line)) return NULL;
  FILE* settings = fopen(HIDDEN, "r");
  if (settings) fclose(settings);
  const char* volatile colon = strchr(line, ':');
  return FIXED && !colon ? fail(env, "no colon") : number(env, colon[1]);
}

FUNCTION(first_entry) { return number(env, fgetc(table)); }

FUNCTION(protect) {
  const int failure = chmod(".", 0700);
  assert(!failure);
  return NULL;
}

NAPI_MODULE_INIT() {
  table = fopen(HIDDEN, "r");
  DEFINE(exports, METHOD("separator", separator), METHOD("firstEntry", first_entry),
         METHOD("protect", protect));
  return exports;
}
