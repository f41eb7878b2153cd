// Work whose completion takes for granted that JavaScript can still run, which it cannot in a terminated
// worker.
#include <unistd.h>

#include "job.h"

static void doze(Job* job) { usleep(2000); }

static napi_value finish(napi_env env, Job* job) {
  napi_value result;
  napi_create_object(env, &result);
  if (napi_set_named_property(env, result, "done", number(env, 1)) == napi_ok) return result;
  if (!FIXED) abort();
  return NULL;
}

FUNCTION(flush) { return start_job(env, (Job){.run = doze, .finish = finish}); }

EXPORTS(METHOD("flush", flush))
