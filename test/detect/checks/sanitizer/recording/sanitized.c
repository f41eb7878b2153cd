// One fault for each kind of sanitizer report. `commit(n)` commits the nth.
#include "../../../../fixtures/addons/support.h"

static char table[10];

FUNCTION(commit) {
  ARGUMENTS(1);
  int32_t which;
  if (!get_int(env, argv[0], &which)) return NULL;
  char local[10] = {0};
  char* volatile block = malloc(13);
  char* volatile on_stack = local;
  char* volatile global = table;
  volatile int zero = 0, large = INT32_MAX;
  switch (which) {
    case 0:
      block[13] = 1;
      break;
    case 1:
      free(block);
      return number(env, block[2]);
    case 2:
      free(block);
      free(block);
      break;
    case 3:
      free(block + 1);
      break;
    case 4:
      return number(env, on_stack[10]);
    case 5:
      return number(env, global[10]);
    case 6:
      memcpy(block + 1, block, 5 + zero);
      break;
    case 7:
      return number(env, large + 1);
    case 8:
      return number(env, large / zero);
  }
  return NULL;
}

EXPORTS(METHOD("commit", commit))
