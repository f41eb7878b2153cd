// What every generated addon has. PROJECT is its folder.
#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "support.h"

// Tells the judge that a mistake is about to do harm, by emptying a pipe: the sandbox lets a child only read.
__attribute__((noipa)) static void witness(int mistake, bool happens) {
  static bool is_told[8];
  if (!happens || is_told[mistake]) return;
  int error = errno;
  char path[] = PROJECT "/witnesses/0", byte;
  path[sizeof path - 2] += mistake;
  int pipe = open(path, O_RDONLY | O_NONBLOCK);
  if (pipe >= 0) {
    read(pipe, &byte, 1);
    close(pipe);
    is_told[mistake] = true;
  }
  errno = error;
}

static inline uint32_t hash_of(const char* text) {
  uint32_t hash = 0;
  while (*text) hash = hash * 31 + (uint8_t)*text++;
  return hash;
}

static inline napi_value with_tag(napi_env env, napi_value object, uint64_t tag) {
  napi_type_tag_object(env, object, &(napi_type_tag){tag, tag});
  return object;
}

static inline bool has_tag(napi_env env, napi_value object, uint64_t tag) {
  bool has = false;
  return napi_check_object_type_tag(env, object, &(napi_type_tag){tag, tag}, &has) == napi_ok && has;
}

static inline bool has_thrown(napi_env env) {
  bool is_pending = true;
  napi_is_exception_pending(env, &is_pending);
  return is_pending;
}

static inline bool refers_to(napi_env env, napi_ref reference, napi_value value) {
  napi_value held;
  bool is_same = false;
  return napi_get_reference_value(env, reference, &held) == napi_ok &&
         napi_strict_equals(env, held, value, &is_same) == napi_ok && is_same;
}
