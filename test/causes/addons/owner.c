// One mistake: closing a store frees what its cursors still use.
#include "objects.h"

typedef struct {
  uint32_t* rows;
  int users;
} Store;

typedef struct {
  Store* store;
  uint32_t* rows;
} Cursor;

static void release(Store* store) {
  if (--store->users > 0) return;
  free(store->rows);
  free(store);
}

static void free_store(napi_env env, void* data, void* hint) { release(data); }

static void free_cursor(napi_env env, void* data, void* hint) {
  release(((Cursor*)data)->store);
  free(data);
}

TYPE(store_type, "Store", free_store);
TYPE(cursor_type, "Cursor", free_cursor);

FUNCTION(new_store) {
  ARGUMENTS(1);
  if (!expect_new(env, info)) return NULL;
  Store* store = allocate(sizeof *store);
  *store = (Store){allocate(64), 1};
  return wrap(env, self, &store_type, store);
}

FUNCTION(close_store) {
  ARGUMENTS(1);
  Store* store = unwrap(env, self, &store_type);
  if (!store) return NULL;
  free(store->rows);
  store->rows = NULL;
  return NULL;
}

FUNCTION(open_cursor) {
  ARGUMENTS(1);
  Store* store = unwrap(env, self, &store_type);
  if (!store || !expect(env, store->rows, "the store is closed")) return NULL;
  Cursor* cursor = allocate(sizeof *cursor);
  *cursor = (Cursor){store, store->rows};
  store->users++;
  return make_handle(env, &cursor_type, cursor);
}

static uint32_t* rows_of(napi_env env, napi_value handle) {
  Cursor* cursor = get_handle(env, handle, &cursor_type);
#if FIXED
  if (cursor && !cursor->store->rows) return fail(env, "the store is closed");
#endif
  return cursor ? cursor->rows : NULL;
}

#define READER(name, at)                        \
  FUNCTION(name) {                              \
    ARGUMENTS(1);                               \
    uint32_t* rows = rows_of(env, argv[0]);     \
    return rows ? number(env, rows[at]) : NULL; \
  }
READER(first, 4)
READER(middle, 8)
READER(last, 15)

NAPI_MODULE_INIT() {
  DEFINE_CLASS(exports, "Store", new_store, METHOD("close", close_store), METHOD("cursor", open_cursor));
  DEFINE(exports, METHOD("first", first), METHOD("middle", middle), METHOD("last", last));
  return exports;
}
