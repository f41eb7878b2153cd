// Unpacks the addon that lies beside it as `payload` into a cache, under a new name each time, and loads
// that.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <limits.h>
#include <unistd.h>

#include "support.h"

static bool unpack(char* path) {
  Dl_info own;
  char source[PATH_MAX], block[4096];
  if (!dladdr((void*)unpack, &own)) return false;
  snprintf(source, sizeof source, "%.*s/payload", (int)(strrchr(own.dli_fname, '/') - own.dli_fname),
           own.dli_fname);
  FILE* from = fopen(source, "rb");
  const int to = from ? mkstemp(path) : -1;
  bool is_whole = to >= 0;
  for (size_t count; is_whole && (count = fread(block, 1, sizeof block, from)) > 0;)
    is_whole = write(to, block, count) == (ssize_t)count;
  if (from) fclose(from);
  return to >= 0 && close(to) == 0 && is_whole;
}

NAPI_MODULE_INIT() {
  char path[PATH_MAX];
  snprintf(path, sizeof path, "%s/cache-XXXXXX", getenv("HOME"));
  void* library = unpack(path) ? dlopen(path, RTLD_NOW) : NULL;
  if (!library) return fail(env, "cannot unpack the addon");
  return ((napi_addon_register_func)dlsym(library, "napi_register_module_v1"))(env, exports);
}
