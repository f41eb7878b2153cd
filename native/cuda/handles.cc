#include "cuda/handles.h"

#include <set>

#include "cuda/blocks.h"
#include "cuda/kernels.h"
#include "napi/given.h"
#include "probe.h"

namespace probe::cuda {
namespace {

constexpr size_t kMostHandles = 4096;
// Each takes hundreds of MiB that the cap does not count.
constexpr size_t kMostOwnContexts = 1;

struct Kind {
  const char* name;
  // The starts of functions' names.
  std::string_view maker, destroyer;
  // The argument through which the maker returns the handle.
  int result = 0;
};

constexpr Kind kKinds[] = {
    {"stream", "cuStreamCreate", "cuStreamDestroy"},
    {"event", "cuEventCreate", "cuEventDestroy"},
    {"module", "cuModuleLoad", "cuModuleUnload"},
    {"module", "cuLibraryGetModule", "-"},
    {"library", "cuLibraryLoad", "cuLibraryUnload"},
    {"function", "cuModuleGetFunction", "-"},
    {"function", "cuLibraryGetKernel", "-"},
    {"function", "cuKernelGetFunction", "-"},
    {"graph", "cuGraphCreate", "cuGraphDestroy"},
    {"graph", "cuGraphClone", "-"},
    {"graph", "cuStreamEndCapture", "-", 1},
    {"graph-exec", "cuGraphInstantiate", "cuGraphExecDestroy"},
    {"context", "cuCtxCreate", "cuCtxDestroy"},
    {"context", "cuDevicePrimaryCtxRetain", "-"},
    {"resource", "cuGraphicsGLRegister", "cuGraphicsUnregisterResource"},
    {"program", "nvrtcCreateProgram", "nvrtcDestroyProgram"},
};

struct Handle {
  std::string_view kind;
  // The module or library that a function lives and dies with.
  uintptr_t owner;
  bool has_given_code;
  bool handed = false;
};

auto& handles = *new std::map<uintptr_t, Handle>();
// Those besides the primary one.
auto& own_contexts = *new std::set<Context>();
bool has_given_code = false;

void OnMake(const Kind& kind, const Call& call) {
  const auto* result = reinterpret_cast<uintptr_t*>(call.arguments[kind.result]);
  if (!call.status || *call.status != 0 || !result || !*result) return;
  const bool is_part = Contains(call.name, "Get") && kind.name != std::string_view("context");
  const auto owner = is_part ? handles.find(call.arguments[1]) : handles.end();
  const bool is_given = owner != handles.end()
                            ? owner->second.has_given_code
                            : has_given_code && call.is_outermost && Contains(call.name, "Load");
  // Some give the same handle each time.
  if (IsLive(*result, kind.name) && (is_part || kind.name == std::string_view("context"))) return;
  handles.insert_or_assign(*result, Handle{kind.name, owner != handles.end() ? owner->first : 0, is_given});
  if (StartsWith(call.name, "cuCtxCreate")) own_contexts.insert(reinterpret_cast<Context>(*result));
}

void OnDestroy(const Call& call) {
  const bool is_context = StartsWith(call.name, "cuCtx");
  if (!call.status && is_context) WaitForDevice();
  if (!call.status || *call.status != 0) return;
  const uintptr_t handle = call.arguments[0];
  handles.erase(handle);
  for (auto part = handles.begin(); Contains(call.name, "Unload") && part != handles.end();)
    part = part->second.owner == handle ? handles.erase(part) : std::next(part);
  if (own_contexts.erase(reinterpret_cast<Context>(handle)))
    ForgetBlocksOf([&](Context context) { return context == reinterpret_cast<Context>(handle); });
}

// The primary context ends with a reset, and with its last release.
void OnPrimaryEnd(const Call& call) {
  if (!call.status) return WaitForDevice();
  const OwnCalls own;
  unsigned flags;
  int is_active = 0;
  if (Contains(call.name, "Release")) driver.primary_state(0, &flags, &is_active);
  if (*call.status == 0 && !is_active)
    ForgetBlocksOf([](Context context) { return !own_contexts.count(context); });
}

Observer Choose(std::string_view name) {
  if (name == "cuDevicePrimaryCtxReset" || name == "cuDevicePrimaryCtxRelease") return OnPrimaryEnd;
  if (Contains(name, "Count")) return {};
  for (const Kind& kind : kKinds) {
    if (name == kind.destroyer) return OnDestroy;
    if (StartsWith(name, kind.maker)) return [&kind](const Call& call) { OnMake(kind, call); };
  }
  return {};
}

const char* Identify(uintptr_t value) {
  if (!observing) return IsDeviceMemory(value) ? "device-pointer" : nullptr;
  if (const auto handle = handles.find(value); handle != handles.end()) {
    handle->second.handed = true;
    return handle->second.kind.data();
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

bool IsLive(uintptr_t value, std::string_view kind) {
  const auto handle = handles.find(value);
  return handle != handles.end() && handle->second.kind == kind;
}

bool JavaScriptChose(uintptr_t value) {
  const auto handle = handles.find(value);
  return handle != handles.end() &&
         (handle->second.handed || handle->second.has_given_code || given::FindNumber(value));
}

void NoteGivenCode() { has_given_code = true; }

bool IsClogged() {
  return BlocksClog() || handles.size() > kMostHandles || own_contexts.size() > kMostOwnContexts;
}

}  // namespace probe::cuda
