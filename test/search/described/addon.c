// Faults that only following the declarations, or reusing what other entries showed, leads to.
// Words are compared by their hash, so that neither the binary's strings nor its comparisons give them away.
#include "objects.h"

#ifndef FIXED
#define FIXED 0
#endif

static uint32_t hash(const char* word) {
  uint32_t sum = 5381;
  while (*word) sum = sum * 33 + (uint8_t)*word++;
  return sum;
}

static bool is_word(napi_env env, napi_value value, uint32_t wanted) {
  char word[64];
  return napi_get_value_string_utf8(env, value, word, sizeof word, NULL) == napi_ok && hash(word) == wanted;
}

static int* volatile nowhere;

// The end of a chain, which is given all the options that its links have set.
FUNCTION(render) {
  ARGUMENTS(2);
  if (!expect(env, is_word(env, argv[0], 0xbb3045f3u), "no source")) return NULL;
  if (is_word(env, argv[1], 0x67948a7fu) && !FIXED) return number(env, *nowhere);
  return number(env, 0);
}

FUNCTION(check) {
  ARGUMENTS(1);
  char query[64];
  if (!get_text(env, argv[0], query, sizeof query)) return NULL;
  return expect(env, hash(query) == 0x0a279550u, "bad query") ? number(env, 0) : NULL;
}

FUNCTION(explain) {
  ARGUMENTS(1);
  char query[64];
  if (!get_text(env, argv[0], query, sizeof query)) return NULL;
  return number(env, hash(query) == 0x0a279550u && !FIXED ? *nowhere : 0);
}

typedef struct {
  int* volatile rows;
} Store;

TYPE(store_type, "store", free_data);
static int rows;

FUNCTION(open_store) {
  Store* store = allocate(sizeof *store);
  store->rows = &rows;
  return make_handle(env, &store_type, store);
}

static Store* get_open(napi_env env, napi_value value) {
  Store* store = get_handle(env, value, &store_type);
  return store && expect(env, store->rows, "closed") ? store : NULL;
}

FUNCTION(close_store) {
  ARGUMENTS(1);
  Store* store = get_open(env, argv[0]);
  if (store) store->rows = NULL;
  return NULL;
}

FUNCTION(each) {
  ARGUMENTS(2);
  Store* store = get_open(env, argv[0]);
  if (!store || !expect_function(env, argv[1]) || !call_back(env, argv[1], number(env, 0))) return NULL;
  if (FIXED && !get_open(env, argv[0])) return NULL;
  return number(env, *store->rows);
}

// The same mistake, but only for the innermost getter.
FUNCTION(find) {
  ARGUMENTS(2);
  napi_value range, lower, bound;
  uint32_t key;
  if (!get_field(env, argv[1], "range", &range) || !get_field(env, range, "lower", &lower) ||
      !get_field(env, lower, "bound", &bound))
    return NULL;
  Store* store = get_open(env, argv[0]);
  if (!store || !get_uint_field(env, bound, "key", &key)) return NULL;
  if (FIXED && !get_open(env, argv[0])) return NULL;
  return number(env, *store->rows);
}

EXPORTS(METHOD("render", render), METHOD("check", check), METHOD("explain", explain),
        METHOD("open", open_store), METHOD("close", close_store), METHOD("each", each), METHOD("find", find))
