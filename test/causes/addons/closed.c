// A log that is used after it is closed. The defines choose where the check for that is missing.
#include "objects.h"

typedef struct {
  uint8_t* lines;
  bool is_open;
} Log;

static void free_log(napi_env env, void* data, void* hint) {
  if (((Log*)data)->is_open) free(((Log*)data)->lines);
  free(data);
}

TYPE(log_type, "Log", free_log);

FUNCTION(open_log) {
  Log* log = allocate(sizeof *log);
  *log = (Log){allocate(32), true};
  return make_handle(env, &log_type, log);
}

static __attribute__((noipa)) Log* find(napi_env env, napi_callback_info info) {
  ARGUMENTS(1);
  return get_handle(env, argv[0], &log_type);
}

FUNCTION(close_log) {
  Log* log = find(env, info);
  if (!log || !log->is_open) return NULL;
  free(log->lines);
#ifndef DANGLES
  log->lines = NULL;
#endif
  log->is_open = false;
  return NULL;
}

static __attribute__((noipa)) uint8_t* lines_of(napi_env env, napi_callback_info info, bool* is_log) {
  Log* log = find(env, info);
  *is_log = log && (!FIXED || expect(env, log->is_open, "it is closed"));
  return log ? log->lines : NULL;
}

#ifdef IN_HELPER
#define READER(name, at, checks)                         \
  FUNCTION(name) {                                       \
    bool is_log;                                         \
    const uint8_t* lines = lines_of(env, info, &is_log); \
    return is_log ? number(env, lines[at]) : NULL;       \
  }
#else
#define READER(name, at, checks)                                                                \
  FUNCTION(name) {                                                                              \
    Log* log = find(env, info);                                                                 \
    if (!log || ((FIXED || checks) && !expect(env, log->is_open, "it is closed"))) return NULL; \
    return number(env, log->lines[at]);                                                         \
  }
#endif

#ifndef TAIL_CHECKS
#define TAIL_CHECKS 0
#endif
#ifndef MIDDLE_CHECKS
#define MIDDLE_CHECKS 1
#endif
READER(head, 0, 0)
READER(tail, 31, TAIL_CHECKS)
READER(middle, 16, MIDDLE_CHECKS)

EXPORTS(METHOD("openLog", open_log), METHOD("closeLog", close_log), METHOD("head", head),
        METHOD("tail", tail), METHOD("middle", middle))
