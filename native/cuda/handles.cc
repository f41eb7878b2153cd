#include "cuda/handles.h"

#include <algorithm>
#include <utility>

#include "cuda/blocks.h"
#include "cuda/kernels.h"
#include "probe.h"

namespace probe::cuda {
namespace {

constexpr size_t kMostHandles = 4096;
// Each takes hundreds of MiB that the cap does not count.
constexpr int kMostOwnContexts = 1;

struct Kind {
  const char* name;
  // The starts of functions' names. A maker returns the handle through its first argument.
  std::string_view maker, destroyer;
};

constexpr Kind kKinds[] = {
    {"stream", "cuStreamCreate", "cuStreamDestroy"},
    {"event", "cuEventCreate", "cuEventDestroy"},
    {"module", "cuModuleLoad", "cuModuleUnload"},
    {"library", "cuLibraryLoad", "cuLibraryUnload"},
    {"function", "cuModuleGetFunction", "-"},
    {"function", "cuLibraryGetKernel", "-"},
    {"graph", "cuGraphCreate", "cuGraphDestroy"},
    {"graph-exec", "cuGraphInstantiate", "cuGraphExecDestroy"},
    {"context", "cuCtxCreate", "cuCtxDestroy"},
    {"context", "cuDevicePrimaryCtxRetain", "-"},
};

struct Handle {
  const char* kind;
  bool handed;
};

auto& handles = *new std::map<uintptr_t, Handle>();

void OnDestroy(const Call& call) {
  const bool is_context = StartsWith(call.name, "cuCtx");
  if (!call.status && is_context) WaitForDevice();
  if (!call.status || *call.status != 0) return;
  handles.erase(call.arguments[0]);
  if (is_context) ForgetBlocksOf(reinterpret_cast<Context>(call.arguments[0]));
}

void OnReset(const Call& call) {
  if (!call.status) WaitForDevice();
  if (call.status && *call.status == 0) ForgetBlocksOf(primary);
}

Observer Choose(std::string_view name) {
  if (name == "cuDevicePrimaryCtxReset") return OnReset;
  if (Contains(name, "Count")) return {};
  for (const Kind& kind : kKinds) {
    if (name == kind.destroyer) return OnDestroy;
    if (!StartsWith(name, kind.maker)) continue;
    return [&kind](const Call& call) {
      if (call.status && *call.status == 0 && call.arguments[0])
        handles[*reinterpret_cast<uintptr_t*>(call.arguments[0])] = {kind.name, false};
    };
  }
  return {};
}

const char* Identify(uintptr_t value) {
  if (!observing) return IsDeviceMemory(value) ? "device-pointer" : nullptr;
  if (const auto handle = handles.find(value); handle != handles.end()) {
    handle->second.handed = true;
    return handle->second.kind;
  }
  auto* block = BlockAt(value);
  if (!block || (!block->second.on_device && block->first != value)) return nullptr;
  block->second.handed = true;
  return block->second.on_device ? "device-pointer" : "memory";
}

// cudaHandle(value: bigint): string | undefined. Also notes that JavaScript has it.
Napi::Value HandleKind(const Napi::CallbackInfo& info) {
  bool lossless = false;
  const uint64_t value = info[0].As<Napi::BigInt>().Uint64Value(&lossless);
  const Locked locked(lock);
  const char* kind = lossless ? Identify(value) : nullptr;
  return kind ? Napi::String::New(info.Env(), kind) : info.Env().Undefined();
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("cudaHandle", Napi::Function::New<HandleKind>(env));
}

const Interest interest(Choose);
const Part part(Export);

}  // namespace

bool JavaScriptHolds(uintptr_t value) {
  const auto handle = handles.find(value);
  return handle != handles.end() && handle->second.handed;
}

bool IsClogged() {
  // Counted again only when the number of handles changes, since this runs after each program.
  static size_t counted = 0;
  static int own_contexts = 0;
  if (std::exchange(counted, handles.size()) != handles.size()) {
    own_contexts = std::count_if(handles.begin(), handles.end(), [](const auto& each) {
      return each.second.kind == std::string_view("context") &&
             reinterpret_cast<Context>(each.first) != primary;
    });
  }
  return BlocksClog() || handles.size() > kMostHandles || own_contexts > kMostOwnContexts;
}

}  // namespace probe::cuda
