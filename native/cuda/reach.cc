// Without a GPU: notices the calls that get as far as CUDA.
//
// The runtime, static or shared, tries to open the driver only once in a process. But each of its functions
// goes through pthread_once to ask whether that has been done.
#include <dlfcn.h>
#include <pthread.h>

#include <atomic>
#include <cstring>

#include "probe.h"
#include "process/modules.h"

namespace probe::cuda {
namespace {

std::atomic<bool> reached{false};
// The target opened the driver by itself, and what it does with it cannot be seen.
std::atomic<bool> always{false};
thread_local int inside_once;

int Once(pthread_once_t* control, void (*routine)()) {
  reached = true;
  inside_once++;
  const int error = pthread_once(control, routine);
  inside_once--;
  return error;
}

// Ends in a jump, so that dlopen still sees the target as its caller and searches the target's RUNPATH.
void* Open(const char* path, int flags) {
  if (path && strstr(path, "libcuda.so") && inside_once == 0) always = true;
  return dlopen(path, flags);
}

// cudaWatchReach(hasRuntime)
void Watch(const Napi::CallbackInfo& info) {
  HookImport(Scope::kTarget, "dlopen", reinterpret_cast<void*>(Open));
  if (info[0].ToBoolean()) HookImport(Scope::kTarget, "pthread_once", reinterpret_cast<void*>(Once));
}

// cudaReached(): boolean, since the last time.
Napi::Value Reached(const Napi::CallbackInfo& info) {
  return Napi::Boolean::New(info.Env(), reached.exchange(false) || always);
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("cudaWatchReach", Napi::Function::New<Watch>(env));
  exports.Set("cudaReached", Napi::Function::New<Reached>(env));
}

const Part part(Export);

}  // namespace
}  // namespace probe::cuda
