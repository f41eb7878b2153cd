// Hundreds of branches behind one entry, and behind the maker of the objects that another takes.
#include "objects.h"

static volatile int sink;

#define CASE(number)                                                        \
  case number:                                                              \
    for (int at = 0; at <= (number) % 3; at++) sink = sink * (number) + at; \
    break;
#define FOUR(from) CASE(from) CASE(from + 1) CASE(from + 2) CASE(from + 3)
#define SIXTEEN(from) FOUR(from) FOUR(from + 4) FOUR(from + 8) FOUR(from + 12)
#define SIXTY_FOUR(from) SIXTEEN(from) SIXTEEN(from + 16) SIXTEEN(from + 32) SIXTEEN(from + 48)
#define BRANCH(choice) \
  switch ((choice) % 256) { SIXTY_FOUR(0) SIXTY_FOUR(64) SIXTY_FOUR(128) SIXTY_FOUR(192) }

static void free_shape(napi_env env, void* data, void* hint) { free(data); }

TYPE(shape_type, "Shape", free_shape);

FUNCTION(choose) {
  ARGUMENTS(1);
  uint32_t choice;
  if (!get_uint(env, argv[0], &choice)) return NULL;
  BRANCH(choice)
  return NULL;
}

FUNCTION(make) {
  ARGUMENTS(1);
  uint32_t choice;
  if (!get_uint(env, argv[0], &choice)) return NULL;
  BRANCH(choice / 2)
  return make_handle(env, &shape_type, allocate(8));
}

FUNCTION(draw) {
  ARGUMENTS(1);
  return get_handle(env, argv[0], &shape_type) ? number(env, 1) : NULL;
}

EXPORTS(METHOD("choose", choose), METHOD("make", make), METHOD("draw", draw))
