// Four mistakes that look alike in pairs, and a fifth that only -DREGRESSED has.
#include <assert.h>

#include "support.h"

#if FIXED
#define ASSERT_OK(status) \
  if (status != napi_ok) return fail(env, "wrong type")
#define IGNORE(status) ASSERT_OK(status)
#else
#define ASSERT_OK(status) assert(status == napi_ok)
#define IGNORE(status) (void)status
#endif

FUNCTION(scale) {
  ARGUMENTS(2);
  uint32_t value, factor;
  napi_status status = napi_get_value_uint32(env, argv[0], &value);
  ASSERT_OK(status);
  status = napi_get_value_uint32(env, argv[1], &factor);
  ASSERT_OK(status);
#if REGRESSED
  value /= factor;
#endif
  return number(env, (double)value * factor);
}

#define BYTE_AT(name, at)                                                                  \
  FUNCTION(name) {                                                                         \
    ARGUMENTS(1);                                                                          \
    uint8_t* data = NULL;                                                                  \
    size_t length = 2;                                                                     \
    const napi_status status = napi_get_buffer_info(env, argv[0], (void**)&data, &length); \
    IGNORE(status);                                                                        \
    return length > at ? number(env, data[at]) : fail(env, "too short");                   \
  }
BYTE_AT(magic, 0)
BYTE_AT(version, 1)

EXPORTS(METHOD("scale", scale), METHOD("magic", magic), METHOD("version", version))
