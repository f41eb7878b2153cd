// One mistake: a reader can be stopped before it has begun. One later call crashes, and one reads unset
// memory.
#include "objects.h"

typedef struct {
  bool is_stopped;
  const char* rest;
  uint32_t position;
} Reader;

TYPE(reader_type, "Reader", free_data);

FUNCTION(new_reader) {
  ARGUMENTS(1);
  if (!expect_new(env, info)) return NULL;
  Reader* reader = malloc(sizeof *reader);
  reader->is_stopped = false;
  reader->rest = NULL;
  return wrap(env, self, &reader_type, reader);
}

#define READER                                      \
  ARGUMENTS(1);                                     \
  Reader* reader = unwrap(env, self, &reader_type); \
  if (!reader) return NULL

FUNCTION(stop) {
  READER;
#if FIXED
  reader->rest = "";
  reader->position = 0;
#endif
  reader->is_stopped = true;
  return NULL;
}

FUNCTION(peek) {
  READER;
  return number(env, reader->is_stopped ? reader->rest[0] : 0);
}

FUNCTION(position) {
  READER;
  return reader->is_stopped ? number(env, reader->position) : fail(env, "still reading");
}

NAPI_MODULE_INIT() {
  DEFINE_CLASS(exports, "Reader", new_reader, METHOD("stop", stop), METHOD("peek", peek),
               METHOD("position", position));
  return exports;
}
