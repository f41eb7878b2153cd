// Divides by the number of lines in a file, which it reads only from a folder named data.
#include <stdio.h>
#include <string.h>

#include "support.h"

FUNCTION(bytes_per_line) {
  ARGUMENTS(1);
  char path[512];
  if (!get_text(env, argv[0], path, sizeof path)) return NULL;
  FILE* file = strstr(path, "/data/") ? fopen(path, "r") : NULL;
  if (!file) return fail(env, "no such table");
  volatile unsigned bytes = 0, lines = FIXED;
  for (int next; (next = fgetc(file)) != EOF; bytes++) lines += next == '\n';
  fclose(file);
  return number(env, bytes / lines);
}

EXPORTS(METHOD("bytesPerLine", bytes_per_line))
