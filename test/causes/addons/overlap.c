// Two flushes that overlap free one block twice. With LATER, so do two that follow each other.
#include "job.h"

#ifndef LATER
#define LATER 0
#endif

typedef struct {
  uint8_t* pending;
  bool is_busy;
} Sink;

static void free_sink(napi_env env, void* data, void* hint) {
  if (!LATER) free(((Sink*)data)->pending);
  free(data);
}

TYPE(sink_type, "Sink", free_sink);

FUNCTION(open_sink) {
  Sink* sink = allocate(sizeof *sink);
  sink->pending = allocate(32);
  return make_handle(env, &sink_type, sink);
}

static void write_out(Job* job) {
  Sink* sink = job->native;
  if (sink->pending) job->output = sink->pending[0];
  free(sink->pending);
}

static napi_value flushed(napi_env env, Job* job) {
  Sink* sink = job->native;
  if (!LATER) sink->pending = NULL;
  sink->is_busy = false;
  return number(env, job->output);
}

FUNCTION(flush) {
  ARGUMENTS(1);
  Sink* sink = get_handle(env, argv[0], &sink_type);
  if (!sink || (FIXED && !expect(env, !sink->is_busy, "it is busy"))) return NULL;
  sink->is_busy = true;
  Job job = {write_out, flushed, sink};
  napi_create_reference(env, argv[0], 1, &job.owner);
  return start_job(env, job);
}

EXPORTS(METHOD("openSink", open_sink), METHOD("flush", flush))
