// Shows how much async work is pending, and can hold it back.
#include <uv.h>

#include <condition_variable>
#include <cstdlib>
#include <mutex>

#include "probe.h"

namespace probe {
namespace {

std::mutex& mutex = *new std::mutex();
std::condition_variable& released = *new std::condition_variable();
uintptr_t releases = 0;

uv_loop_t* LoopOf(Napi::Env env) {
  uv_loop_t* loop = nullptr;
  napi_get_uv_event_loop(env, &loop);
  return loop;
}

void Block(uv_work_t* work) {
  std::unique_lock lock(mutex);
  released.wait(lock, [&] { return releases > reinterpret_cast<uintptr_t>(work->data); });
}

// stallPool(stalled): fills every thread of the pool, or lets them go.
void Stall(const Napi::CallbackInfo& info) {
  const std::lock_guard lock(mutex);
  if (!info[0].ToBoolean()) {
    releases++;
    released.notify_all();
    return;
  }
  const char* size = getenv("UV_THREADPOOL_SIZE");
  for (int left = size ? atoi(size) : 4; left > 0; left--) {
    auto* work = new uv_work_t{};
    work->data = reinterpret_cast<void*>(releases);
    uv_queue_work(LoopOf(info.Env()), work, Block, [](uv_work_t* done, int) { delete done; });
  }
}

// pendingWork(): number
Napi::Value Pending(const Napi::CallbackInfo& info) {
  return Napi::Number::New(info.Env(), LoopOf(info.Env())->active_reqs.count);
}

// pendingWorkView(): Uint32Array
Napi::Value PendingView(const Napi::CallbackInfo& info) {
  unsigned& count = LoopOf(info.Env())->active_reqs.count;
  return Napi::Uint32Array::New(info.Env(), 1, Napi::ArrayBuffer::New(info.Env(), &count, sizeof count), 0);
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("stallPool", Napi::Function::New<Stall>(env));
  exports.Set("pendingWorkView", Napi::Function::New<PendingView>(env));
  exports.Set("pendingWork", Napi::Function::New<Pending>(env));
}

const Part part(Export);

}  // namespace
}  // namespace probe
