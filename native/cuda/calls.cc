#include "cuda/calls.h"

#include <dlfcn.h>
#include <unwind.h>

#include <atomic>
#include <string>
#include <vector>

#include "napi/natives.h"
#include "probe.h"
#include "process/modules.h"

namespace probe::cuda {

std::recursive_mutex& lock = *new std::recursive_mutex();
bool observing = false;

namespace {

// CUpti_CallbackData
struct Report {
  int after;
  const char* function;
  uintptr_t* arguments;
  Status* status;
  const char* symbol;
  Context context;
  uint32_t context_id;
  uint64_t* note;
};

constexpr int kDriverDomain = 1, kRuntimeDomain = 2;
constexpr uint32_t kMostFunctions = 2048;

struct Function {
  std::string name;
  std::vector<Observer> observers;
};

std::atomic<Function*> functions[2][kMostFunctions];
thread_local int depth;
thread_local const char* outermost;

auto& Interests() {
  static auto& interests = *new std::vector<Observer (*)(std::string_view)>();
  return interests;
}

Function* Meet(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  auto* function = new Function{std::string(name.substr(0, name.find('_'))), {}};
  for (const auto choose : Interests()) {
    if (Observer observer = choose(function->name)) function->observers.push_back(std::move(observer));
  }
  return function;
}

void OnReport(void*, int domain, uint32_t id, const Report* report) {
  if (OwnCalls::UnderWay() || id >= kMostFunctions) return;
  auto& slot = functions[domain == kRuntimeDomain][id];
  if (!slot) slot = Meet(report->function);
  const Function& function = *slot;
  const bool is_outermost = report->after ? --depth == 0 : depth++ == 0;
  if (is_outermost) outermost = function.name.c_str();
  if (function.observers.empty()) return;
  const Call call{function.name.c_str(),
                  outermost,
                  is_outermost,
                  report->arguments,
                  report->after ? report->status : nullptr,
                  report->symbol,
                  report->context,
                  *report->note};
  const Locked locked(lock);
  for (const Observer& observer : function.observers) observer(call);
}

// cudaObserve(cuptiPath): boolean. False if it does not load, does not suit the driver, or serves another
// tool.
Napi::Value Observe(const Napi::CallbackInfo& info) {
  void* cupti = dlopen(info[0].ToString().Utf8Value().c_str(), RTLD_NOW);
  const auto find = [&](const char* name) { return cupti ? dlsym(cupti, name) : nullptr; };
  const auto subscribe =
      reinterpret_cast<int (*)(void**, decltype(&OnReport), void*)>(find("cuptiSubscribe"));
  const auto enable = reinterpret_cast<int (*)(uint32_t, void*, int)>(find("cuptiEnableDomain"));
  void* subscriber = nullptr;
  observing = subscribe && enable && subscribe(&subscriber, OnReport, nullptr) == 0 &&
              enable(1, subscriber, kDriverDomain) == 0 && enable(1, subscriber, kRuntimeDomain) == 0;
  return Napi::Boolean::New(info.Env(), observing);
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("cudaObserve", Napi::Function::New<Observe>(env));
}

const Part part(Export);

}  // namespace

Interest::Interest(Observer (*choose)(std::string_view)) { Interests().push_back(choose); }

const char* CurrentEntry() {
  const char* name = RunningNative() ? RunningNative() : LastNative();
  return name ? name : "";
}

Trace Trace::Here() {
  Trace trace;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        Trace& trace = *static_cast<Trace*>(data);
        const uintptr_t address = _Unwind_GetIP(context);
        const bool in_target = IsTargetAddress(address);
        if (in_target) trace.returns[trace.count++] = address;
        const bool done = trace.count == std::size(trace.returns) || (trace.count > 0 && !in_target);
        return done ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &trace);
  return trace;
}

}  // namespace probe::cuda
