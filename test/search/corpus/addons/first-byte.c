// Of all that it is given, only the first byte decides which code runs.
#include "objects.h"

static volatile int sink;

FUNCTION(sort) {
  ARGUMENTS(1);
  char text[256];
  if (!get_text(env, argv[0], text, sizeof text)) return NULL;
  if (text[0] == 'q') sink += 1;
  if (text[0] == 'w') sink *= 3;
  if (text[0] == '{') sink -= 5;
  return NULL;
}

EXPORTS(METHOD("sort", sort))
