// Each call appends the time to the file that STAMPS names, and crashes.
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "support.h"

static const double* volatile missing;

FUNCTION(crash) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  dprintf(open(getenv("STAMPS"), O_WRONLY | O_APPEND), "%.3f\n", now.tv_sec * 1e3 + now.tv_nsec / 1e6);
  return number(env, *missing);
}

EXPORTS(METHOD("crash", crash))
