#include "cuda/calls.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <atomic>
#include <map>
#include <string>
#include <vector>

#include "cuda/compiler.h"
#include "cuda/patience.h"
#include "napi/given.h"
#include "napi/natives.h"
#include "napi/trace.h"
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
  // A finalizer may call it in the middle of any export.
  bool releases;
};

std::atomic<Function*> functions[2][kMostFunctions];
std::atomic<bool> reached{false};

void* subscriber;
int (*enable_callback)(uint32_t enable, void* subscriber, int domain, uint32_t id);
// Grows when functions are muted, after which the end of a call that is under way may go unreported.
std::atomic<int> epoch{0};

struct Outermost {
  const Function* function;
  int epoch;
};

[[gnu::tls_model("initial-exec")]] thread_local Outermost outermost;
// The domain and id of each function that has launched a kernel.
auto& launchers = *new std::vector<std::pair<int, uint32_t>>();

bool IsMainThread() { return syscall(SYS_gettid) == getpid(); }

auto& Interests() {
  static auto& interests = *new std::vector<Observer (*)(std::string_view)>();
  return interests;
}

Function* Meet(std::string_view name) {
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  const bool releases = Contains(name, "Free") || Contains(name, "Destroy") || Contains(name, "Close");
  auto* function = new Function{std::string(name.substr(0, name.find('_'))), {}, releases};
  for (const auto choose : Interests()) {
    if (Observer observer = choose(function->name)) function->observers.push_back(std::move(observer));
  }
  return function;
}

void Tell(const Function& function, const Report& report) {
  Outermost& outer = outermost;
  if (!outer.function || outer.epoch != epoch) outer = {&function, epoch};
  const bool is_outermost = outer.function == &function;
  const char* name = function.name.c_str();
  // A function that returns a text has no status.
  Status none = 0;
  Status* const status = report.status ? report.status : &none;
  const Call call{name,          report.function,  outer.function->name.c_str(),
                  is_outermost,  report.arguments, report.after ? status : nullptr,
                  report.symbol, report.context,   *report.note};
  if (is_outermost && !report.after) {
    const bool is_work = NativeDepth() > 0 || !IsMainThread();
    if (is_work && !function.releases) reached.store(true, std::memory_order_relaxed);
    if (trace::active) trace::Write(name, trace::kOther, napi_ok, 0, "called");
  }
  if (!function.observers.empty()) {
    const Locked locked(lock);
    for (const Observer& observer : function.observers) observer(call);
  }
  if (!is_outermost || !report.after) return;
  outer.function = nullptr;
  if (report.context) NoteContext();
  if (trace::active) trace::Write(name, trace::kOther, napi_ok, *status, "returned");
}

void OnReport(void*, int domain, uint32_t id, const Report* report) {
  if (OwnCalls::UnderWay() || id >= kMostFunctions) return;
  auto& slot = functions[domain == kRuntimeDomain][id];
  if (!slot) {
    const Locked locked(lock);
    slot = Meet(report->function);
    if (Contains(report->function, "LaunchKernel")) launchers.emplace_back(domain, id);
  }
  Tell(*slot, *report);
}

// cudaMute(muted): has CUPTI stop reporting the functions that only traces need, which saves a tight loop
// time.
void Mute(const Napi::CallbackInfo& info) {
  const bool muted = info[0].ToBoolean();
  epoch++;
  for (const int domain : {kDriverDomain, kRuntimeDomain}) {
    for (uint32_t id = 0; id < kMostFunctions && observing; id++) {
      const Function* function = functions[domain == kRuntimeDomain][id];
      if (function && function->observers.empty()) enable_callback(!muted, subscriber, domain, id);
    }
  }
}

// cudaObserve(cuptiPath): boolean. False if it does not load, does not suit the driver, or serves another
// tool.
Napi::Value Observe(const Napi::CallbackInfo& info) {
  void* cupti = dlopen(info[0].ToString().Utf8Value().c_str(), RTLD_NOW);
  const auto find = [&](const char* name) { return cupti ? dlsym(cupti, name) : nullptr; };
  const auto subscribe =
      reinterpret_cast<int (*)(void**, decltype(&OnReport), void*)>(find("cuptiSubscribe"));
  const auto enable = reinterpret_cast<int (*)(uint32_t, void*, int)>(find("cuptiEnableDomain"));
  enable_callback = reinterpret_cast<decltype(enable_callback)>(find("cuptiEnableCallback"));
  observing = subscribe && enable && enable_callback && OpenDriver().empty() &&
              subscribe(&subscriber, OnReport, nullptr) == 0 && enable(1, subscriber, kDriverDomain) == 0 &&
              enable(1, subscriber, kRuntimeDomain) == 0;
  given::wanted = observing;
  if (observing) WatchCompiler();
  return Napi::Boolean::New(info.Env(), observing);
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("cudaMute", Napi::Function::New<Mute>(env));
  exports.Set("cudaObserve", Napi::Function::New<Observe>(env));
}

const Part part(Export);

}  // namespace

Interest::Interest(Observer (*choose)(std::string_view), bool goes_first) {
  Interests().insert(goes_first ? Interests().begin() : Interests().end(), choose);
}

Status ObserveCall(const char* name, uintptr_t* arguments, const std::function<Status()>& run) {
  static auto& known = *new std::map<std::string, Function*>();
  std::unique_lock locked(lock);
  Function*& function = known[name];
  if (!function) function = Meet(name);
  locked.unlock();
  Status status = 0;
  uint64_t note = 0;
  Report report{false, name, arguments, &status, nullptr, nullptr, 0, &note};
  Tell(*function, report);
  status = run();
  report.after = true;
  Tell(*function, report);
  return status;
}

void MuteLaunches(bool muted) {
  epoch++;
  for (const auto& [domain, id] : launchers) enable_callback(!muted, subscriber, domain, id);
}

bool IsInCall() { return outermost.function; }

bool TakeReached() { return reached.exchange(false); }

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
