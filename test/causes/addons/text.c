// One mistake: bytes are taken for UTF-8. It ends as such an addon in Rust does, at a line in each function.
#include <stdio.h>
#include <string.h>

#include "support.h"

static napi_value scan(napi_env env, napi_value text, int line) {
  char* bytes;
  size_t length;
  if (napi_get_buffer_info(env, text, (void**)&bytes, &length) != napi_ok)
    return fail(env, "expected a Buffer");
  if (length == 0 || !memchr(bytes, 0xff, length)) return number(env, length);
#if FIXED
  return fail(env, "expected UTF-8");
#else
  fprintf(stderr, "thread '<unnamed>' panicked at src/lib.rs:%d:5:\nbyte index 1 is not a char boundary\n",
          line);
  abort();
#endif
}

FUNCTION(count_words) {
  ARGUMENTS(1);
  return scan(env, argv[0], __LINE__);
}

FUNCTION(count_lines) {
  ARGUMENTS(1);
  return scan(env, argv[0], __LINE__);
}

EXPORTS(METHOD("countWords", count_words), METHOD("countLines", count_lines))
