// Each piece of work replaces the object's scratch block, and nothing keeps two from doing so at once.
#include <pthread.h>
#include <unistd.h>

#include "job.h"

typedef struct {
  pthread_mutex_t lock;
  uint32_t* volatile scratch;
} Hasher;

TYPE(hasher_type, "Hasher", free_data);

FUNCTION(new_hasher) {
  ARGUMENTS(1);
  return expect_new(env, info) ? wrap(env, self, &hasher_type, allocate(sizeof(Hasher))) : NULL;
}

static void digest_now(Job* job) {
  Hasher* hasher = job->native;
  if (FIXED) pthread_mutex_lock(&hasher->lock);
  hasher->scratch = allocate(64);
  usleep(50);
  job->output = hasher->scratch[3];
  free(hasher->scratch);
  hasher->scratch = NULL;
  if (FIXED) pthread_mutex_unlock(&hasher->lock);
}

FUNCTION(digest) {
  ARGUMENTS(1);
  Job job = {.run = digest_now, .native = unwrap(env, self, &hasher_type)};
  if (!job.native || napi_create_reference(env, self, 1, &job.owner) != napi_ok) return NULL;
  return start_job(env, job);
}

NAPI_MODULE_INIT() {
  DEFINE_CLASS(exports, "Hasher", new_hasher, METHOD("digest", digest));
  return exports;
}
