// Faults that random arguments do not reach.
#include "support.h"

static volatile uint32_t zero;

static napi_value per_item(napi_env env, uint32_t total) {
#if FIXED
  if (zero == 0) return fail(env, "there are no items");
#endif
  return number(env, (total + 2) / zero);
}

FUNCTION(read_header) {
  ARGUMENTS(1);
  Bytes file;
  if (!get_bytes(env, argv[0], &file)) return NULL;
  // Volatile, so that the compiler does not join the four into one.
  const volatile uint8_t* bytes = file.data;
  if (file.length < 4 || bytes[0] != 0x8b || bytes[1] != 'Q' || bytes[2] != 'z' || bytes[3] != 0xe7)
    return number(env, -1);
  return per_item(env, file.length);
}

FUNCTION(control) {
  ARGUMENTS(1);
  uint32_t request;
  if (!get_uint(env, argv[0], &request)) return NULL;
  return request == 0xc0de5a17 ? per_item(env, 1) : number(env, 0);
}

FUNCTION(set_mode) {
  ARGUMENTS(1);
  char mode[32];
  if (!get_text(env, argv[0], mode, sizeof mode)) return NULL;
  return strcmp(mode, "interleaving") == 0 ? per_item(env, 1) : number(env, 0);
}

// The compiler turns this memcmp into comparisons with immediates.
FUNCTION(set_filter) {
  ARGUMENTS(1);
  char filter[32] = "";
  if (!get_text(env, argv[0], filter, sizeof filter)) return NULL;
  return memcmp(filter, "anisotropies", 13) == 0 ? per_item(env, 1) : number(env, 0);
}

// Only a real archive has a header with the right hash. What follows the header is trusted.
FUNCTION(open_archive) {
  enum { HEADER = 24 };
  ARGUMENTS(1);
  Bytes file;
  if (!get_bytes(env, argv[0], &file)) return NULL;
  if (file.length <= HEADER) return number(env, -1);
  uint64_t hash = 0xcbf29ce484222325;
  for (size_t index = 0; index < HEADER; index++) hash = (hash ^ file.data[index]) * 0x100000001b3;
  if (hash != 0xd51a8137a34efe5e) return number(env, -1);
  return file.data[HEADER] >= 0x80 ? per_item(env, 1) : number(env, file.data[HEADER]);
}

EXPORTS(METHOD("readHeader", read_header), METHOD("control", control), METHOD("setMode", set_mode),
        METHOD("setFilter", set_filter), METHOD("openArchive", open_archive))
