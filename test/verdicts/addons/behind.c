// Mistakes that lie behind something else: another leak of the same call, an overrun, or many earlier calls.
#include <assert.h>

#include "support.h"

typedef struct {
  napi_async_work work;
  napi_ref callback;
  char* words;
  uint64_t sum;
} Job;

static void execute(napi_env env, void* data) {}

static void complete(napi_env env, napi_status status, void* data) {
  Job* job = data;
  napi_value callback;
  if (!napi_get_reference_value(env, job->callback, &callback)) call_back(env, callback, number(env, 1));
#ifndef EARLIER
  if (FIXED)
#endif
  {
    napi_delete_reference(env, job->callback);
    free(job->words);
  }
  if (FIXED) napi_delete_async_work(env, job->work);
  free(job);
}

FUNCTION(later) {
  ARGUMENTS(1);
  if (!expect_function(env, argv[0])) return NULL;
  Job* job = calloc(1, sizeof *job);
  job->words = strdup("words");
  napi_create_reference(env, argv[0], 1, &job->callback);
  napi_create_async_work(env, NULL, text(env, "later"), execute, complete, job, &job->work);
  napi_queue_async_work(env, job->work);
  return NULL;
}

FUNCTION(echo) {
  ARGUMENTS(1);
  char given[16];
  if (!get_text(env, argv[0], given, sizeof given)) return NULL;
  char* copy = malloc(strlen(given) + FIXED);
  strcpy(copy, given);
  napi_value result = text(env, copy);
  if (FIXED) free(copy);
  return result;
}

#define MOST_NOTES 3000

static __thread void* volatile notes[MOST_NOTES];
static __thread int noted;

FUNCTION(note) {
  if (FIXED && !expect(env, noted < MOST_NOTES, "it is full")) return NULL;
  assert(noted < MOST_NOTES);
  notes[noted++] = malloc(8);
  return NULL;
}

EXPORTS(METHOD("later", later), METHOD("echo", echo), METHOD("note", note))
