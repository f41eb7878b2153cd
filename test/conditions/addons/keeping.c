// A cache keeps references to the latest thousand buffers. Only the twin deletes the one that it evicts.
#include "objects.h"

enum { kCache = 1000 };

typedef struct {
  napi_ref* kept;
  size_t count, room;
} List;

static void free_list(napi_env env, void* data, void* hint) {
  List* list = data;
  for (size_t at = 0; at < list->room; at++) {
    if (list->kept[at]) napi_delete_reference(env, list->kept[at]);
  }
  free(list->kept);
  free(list);
}

FUNCTION(measure) {
  ARGUMENTS(1);
  Bytes input;
  List* list;
  if (!get_bytes(env, argv[0], &input) || napi_get_instance_data(env, (void**)&list) != napi_ok) return NULL;
  const size_t at = list->count++ % kCache;
  if (at == list->room) {
    list->room += kCache;
    list->kept = realloc(list->kept, list->room * sizeof *list->kept);
    memset(list->kept + at, 0, kCache * sizeof *list->kept);
  }
  if (FIXED && list->kept[at]) napi_delete_reference(env, list->kept[at]);
  napi_create_reference(env, argv[0], 1, &list->kept[at]);
  return number(env, input.length + 1);
}

NAPI_MODULE_INIT() {
  napi_set_instance_data(env, allocate(sizeof(List)), free_list, NULL);
  DEFINE(exports, METHOD("measure", measure));
  return exports;
}
