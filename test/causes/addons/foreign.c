// One mistake: any external is taken for a codec.
#include "objects.h"

typedef struct {
  uint64_t flags;
  const char *name, *vendor, *version;
} Codec;

TYPE(codec_type, "Codec", free_data);
TYPE(timer_type, "Timer", free_data);

FUNCTION(create_codec) {
  Codec* codec = allocate(sizeof *codec);
  *codec = (Codec){0, "a", "b", "c"};
  return make_handle(env, &codec_type, codec);
}

FUNCTION(create_timer) { return make_handle(env, &timer_type, allocate(24)); }

static __attribute__((noipa)) Codec* codec_in(napi_env env, napi_value value) {
#if FIXED
  return get_handle(env, value, &codec_type);
#else
  void* data;
  return napi_get_value_external(env, value, &data) == napi_ok ? data : fail(env, "expected a Codec");
#endif
}

#define INITIAL(field)                                  \
  FUNCTION(field) {                                     \
    ARGUMENTS(1);                                       \
    Codec* codec = codec_in(env, argv[0]);              \
    return codec ? number(env, codec->field[0]) : NULL; \
  }
INITIAL(name)
INITIAL(vendor)
INITIAL(version)

EXPORTS(METHOD("createCodec", create_codec), METHOD("createTimer", create_timer), METHOD("codecName", name),
        METHOD("codecVendor", vendor), METHOD("codecVersion", version))
