// Threads that call back through a thread-safe function. With FIXED they let go of it as Node-API's
// documentation asks. Otherwise they let go first, and go on calling.
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#include "support.h"

#define MOST_THREADS 8
#define TICKS 40

static atomic_int threads;

static void* tick(void* function) {
  napi_status status = napi_ok;
  if (!FIXED) napi_release_threadsafe_function(function, napi_tsfn_release);
  for (int at = 0; at < TICKS && status != napi_closing; at++) {
    usleep(1000);
    status = napi_call_threadsafe_function(function, NULL, napi_tsfn_nonblocking);
  }
  if (FIXED && status != napi_closing) napi_release_threadsafe_function(function, napi_tsfn_release);
  threads--;
  return NULL;
}

static void deliver(napi_env env, napi_value callback, void* context, void* data) {}

FUNCTION(start) {
  if (threads >= MOST_THREADS) return NULL;
  napi_threadsafe_function function;
  if (napi_create_threadsafe_function(env, NULL, NULL, text(env, "tick"), 0, 1, NULL, NULL, NULL, deliver,
                                      &function) != napi_ok)
    return NULL;
  pthread_t thread;
  if (pthread_create(&thread, NULL, tick, function) != 0) {
    napi_release_threadsafe_function(function, napi_tsfn_release);
    return fail(env, "the thread did not start");
  }
  threads++;
  pthread_detach(thread);
  return NULL;
}

EXPORTS(METHOD("start", start))
