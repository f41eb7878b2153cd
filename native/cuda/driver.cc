#include "cuda/driver.h"

#include <dlfcn.h>

#include <string>

#include "probe.h"
#include "process/modules.h"

namespace probe::cuda {

Driver driver;
Context primary;

namespace {

thread_local int own_calls;

}  // namespace

std::string OpenDriver() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library) return std::string("no NVIDIA driver (") + dlerror() + ")";
  std::string failure;
  const auto find = [&](auto& function, const char* name) {
    function = reinterpret_cast<std::remove_reference_t<decltype(function)>>(dlsym(library, name));
    if (!function) failure = std::string("the NVIDIA driver lacks ") + name;
  };
  find(driver.init, "cuInit");
  find(driver.device_name, "cuDeviceGetName");
  find(driver.error_name, "cuGetErrorName");
  find(driver.retain_primary, "cuDevicePrimaryCtxRetain");
  find(driver.push, "cuCtxPushCurrent_v2");
  find(driver.pop, "cuCtxPopCurrent_v2");
  find(driver.synchronize, "cuCtxSynchronize");
  find(driver.fill, "cuMemsetD8_v2");
  find(driver.download, "cuMemcpyDtoH_v2");
  find(driver.pointer_attribute, "cuPointerGetAttribute");
  find(driver.current_context, "cuCtxGetCurrent");
  find(driver.primary_state, "cuDevicePrimaryCtxGetState");
  find(driver.device_attribute, "cuDeviceGetAttribute");
  find(driver.is_capturing, "cuStreamIsCapturing");
  const std::string lacking = failure;
  find(driver.device_pool, "cuDeviceGetMemPool");
  find(driver.pool_attribute, "cuMemPoolGetAttribute");
  find(driver.trim_pool, "cuMemPoolTrimTo");
  find(driver.graph_memory, "cuDeviceGetGraphMemAttribute");
  find(driver.trim_graphs, "cuDeviceGraphMemTrim");
  find(driver.function_parameter, "cuFuncGetParamInfo");
  find(driver.kernel_parameter, "cuKernelGetParamInfo");
  return lacking;
}

namespace {

// cudaStart(withContext): { name, library } | { failure }
Napi::Value Start(const Napi::CallbackInfo& info) {
  const OwnCalls own;
  auto result = Napi::Object::New(info.Env());
  std::string failure = OpenDriver();
  const auto check = [&](const char* step, Status status) {
    if (status != 0) failure = std::string(step) + " gave " + ErrorName(status);
  };
  char name[256] = "";
  if (failure.empty()) check("cuInit", driver.init(0));
  if (failure.empty()) check("cuDeviceGetName", driver.device_name(name, sizeof name, 0));
  if (failure.empty() && info[0].ToBoolean()) check("making a context", driver.retain_primary(&primary, 0));
  if (failure.empty()) {
    result.Set("name", name);
    result.Set("library", ModuleAt(reinterpret_cast<uintptr_t>(driver.init)).path);
  } else {
    result.Set("failure", failure);
  }
  return result;
}

// cudaHasContext(): boolean, whether one is current on this thread.
Napi::Value HasContext(const Napi::CallbackInfo& info) {
  const OwnCalls own;
  Context context = nullptr;
  return Napi::Boolean::New(info.Env(), driver.current_context(&context) == 0 && context);
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("cudaHasContext", Napi::Function::New<HasContext>(env));
  exports.Set("cudaStart", Napi::Function::New<Start>(env));
}

const Part part(Export);

}  // namespace

const char* ErrorName(Status status) {
  const OwnCalls own;
  const char* name = nullptr;
  return driver.error_name && driver.error_name(status, &name) == 0 ? name : "an unknown error";
}

bool IsDeviceMemory(uintptr_t address) {
  constexpr int kMemoryType = 2;
  constexpr unsigned kDeviceMemory = 2;
  const OwnCalls own;
  unsigned type = 0;
  return primary && driver.pointer_attribute(&type, kMemoryType, address) == 0 && type == kDeviceMemory;
}

OwnCalls::OwnCalls(Context context) {
  own_calls++;
  pushed_ = context && driver.push(context) == 0;
}

OwnCalls::~OwnCalls() {
  Context popped;
  if (pushed_) driver.pop(&popped);
  own_calls--;
}

bool OwnCalls::UnderWay() { return own_calls > 0; }

}  // namespace probe::cuda
