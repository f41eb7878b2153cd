// Delays the callbacks of async work, as a busy machine may. Work still starts in the order of its queue, and
// completes on its own thread, so each such schedule is one that Node could give.
#include <node_api.h>
#include <unistd.h>

#include <cstdint>

#include "probe.h"
#include "process/modules.h"

namespace probe {
namespace {

constexpr uint32_t kLongestMicroseconds = 1500;

struct Work {
  napi_async_execute_callback execute;
  napi_async_complete_callback complete;
  void* data;
  uint32_t before_execute, after_execute, before_complete;
};

decltype(&napi_create_async_work) create_work;
// 0 while no schedule is forced.
uint32_t state = 0;

// Half of them are none, so that some work overtakes.
uint32_t NextDelay() {
  state ^= state << 13;
  state ^= state >> 17;
  state ^= state << 5;
  return state & 1 ? (state >> 1) % kLongestMicroseconds : 0;
}

void Wait(uint32_t microseconds) {
  if (microseconds) usleep(microseconds);
}

void Execute(napi_env env, void* data) {
  const Work& work = *static_cast<Work*>(data);
  Wait(work.before_execute);
  work.execute(env, work.data);
  Wait(work.after_execute);
}

void Complete(napi_env env, napi_status status, void* data) {
  const Work& work = *static_cast<Work*>(data);
  Wait(work.before_complete);
  if (work.complete) work.complete(env, status, work.data);
}

napi_status CreateWork(napi_env env, napi_value resource, napi_value name,
                       napi_async_execute_callback execute, napi_async_complete_callback complete, void* data,
                       napi_async_work* result) {
  if (!state || !execute) return create_work(env, resource, name, execute, complete, data, result);
  // Never freed: work may be queued again, and a child that forces schedules has only one job.
  auto* work = new Work{execute, complete, data, NextDelay(), NextDelay(), NextDelay() / 4};
  return create_work(env, resource, name, Execute, Complete, work, result);
}

// hookAsyncWork(): must come before the target loads.
void Hook(const Napi::CallbackInfo&) {
  create_work = reinterpret_cast<decltype(create_work)>(
      RedirectHostSymbol("napi_create_async_work", reinterpret_cast<void*>(CreateWork)));
}

// forceSchedule(seed): 0 ends it.
void Force(const Napi::CallbackInfo& info) { state = info[0].ToNumber().Uint32Value(); }

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("hookAsyncWork", Napi::Function::New<Hook>(env));
  exports.Set("forceSchedule", Napi::Function::New<Force>(env));
}

const Part part(Export);

}  // namespace
}  // namespace probe
