// Any external is taken for a codec: in a macro that two functions use, and in two equal lines of their own.
#include "objects.h"

typedef struct {
  uint64_t flags;
  const char *name, *vendor, *version, *licence;
} Codec;

TYPE(codec_type, "Codec", free_data);
TYPE(timer_type, "Timer", free_data);

FUNCTION(create_codec) {
  Codec* codec = allocate(sizeof *codec);
  *codec = (Codec){0, "a", "b", "c", "d"};
  return make_handle(env, &codec_type, codec);
}

FUNCTION(create_timer) { return make_handle(env, &timer_type, allocate(sizeof(Codec))); }

#define CHECK(call)                                                        \
  if ((call) != napi_ok || (FIXED && !has_tag(env, argv[0], &codec_type))) \
  return fail(env, "expected a Codec")

#define TAKE_CODEC() \
  Codec* codec;      \
  CHECK(napi_get_value_external(env, argv[0], (void**)&codec))

FUNCTION(name) {
  ARGUMENTS(1);
  TAKE_CODEC();
  return number(env, codec->name[0]);
}

FUNCTION(vendor) {
  ARGUMENTS(1);
  TAKE_CODEC();
  return number(env, codec->vendor[0]);
}

FUNCTION(version) {
  ARGUMENTS(1);
  Codec* codec;
  CHECK(napi_get_value_external(env, argv[0], (void**)&codec));
  return number(env, codec->version[0]);
}

FUNCTION(licence) {
  ARGUMENTS(1);
  Codec* codec;
  CHECK(napi_get_value_external(env, argv[0], (void**)&codec));
  return number(env, codec->licence[0]);
}

EXPORTS(METHOD("createCodec", create_codec), METHOD("createTimer", create_timer), METHOD("codecName", name),
        METHOD("codecVendor", vendor), METHOD("codecVersion", version), METHOD("codecLicence", licence))
