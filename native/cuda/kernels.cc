#include "cuda/kernels.h"

#include <cxxabi.h>
#include <signal.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <string>
#include <vector>

#include "crash/crash.h"
#include "crash/record.h"
#include "cuda/calls.h"
#include "cuda/handles.h"
#include "cuda/zones.h"
#include "probe.h"

namespace probe::cuda {

bool spent = false;

namespace {

// The sticky errors that a kernel causes. Any other, such as a fault of the card's memory, is not the
// addon's.
constexpr std::pair<Status, const char*> kFaults[] = {
    {700, "illegal-address"},
    {710, "assertion"},
    {714, "trap"},
    {715, "trap"},
    {716, "misaligned-address"},
    {717, "illegal-address"},
    {718, "illegal-address"},
    {719, "trap"},
};

// A stack takes as long as a launch, so only the first have one. A run that confirms makes no more.
constexpr int kTracedLaunches = 256;

// What was sent to the device since it was last waited for.
struct Work {
  std::vector<Context> contexts;
  const char* entry = "";
  // JavaScript chose the kernel's arguments or a copy's extent, so a fault is the caller's.
  bool raw = false;
  Trace launch;
};

Work& work = *new Work();
std::atomic<const char*> kernel{nullptr};
int launches = 0, open_captures = 0;
struct sigaction sampler;

const char* Demangled(const char* symbol) {
  static auto& names = *new std::map<std::string, std::string, std::less<>>();
  auto found = names.find(symbol);
  if (found == names.end()) {
    char* name = StartsWith(symbol, "_Z") ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr;
    found = names.emplace(symbol, name ? name : symbol).first;
    free(name);
  }
  return found->second.c_str();
}

// Whether an export is named as CUDA's own launch, copy or fill is, with or without the prefix.
bool IsRawEntry(const char* entry) {
  std::string name;
  for (; *entry; entry++) {
    if (*entry == '#' || *entry == '.') name.clear();
    if (isalnum(*entry)) name += tolower(*entry);
  }
  name.erase(0, StartsWith(name, "cuda") ? 4 : StartsWith(name, "cu") ? 2 : 0);
  const auto starts = {"launchkernel", "launchcooperative", "launchgrid", "graphlaunch", "memcpy", "memset"};
  return name == "launch" || std::any_of(starts.begin(), starts.end(),
                                         [&](const char* start) { return StartsWith(name, start); });
}

void NoteWork(const Call& call) {
  if (call.context && !std::count(work.contexts.begin(), work.contexts.end(), call.context))
    work.contexts.push_back(call.context);
}

void OnLaunch(const Call& call) {
  const bool is_graph = StartsWith(call.name, "cuGraph");
  const char* name = is_graph ? "a graph" : call.kernel ? Demangled(call.kernel) : "a kernel";
  // Only one kernel is ever in question.
  if (!call.status && kernel && kernel != name) WaitForDevice();
  // Also afterwards, since another thread may have waited in between.
  kernel = name;
  if (!call.status) work.launch = launches < kTracedLaunches ? (launches++, Trace::Here()) : Trace{};
  work.entry = CurrentEntry();
  work.raw |= IsRawEntry(work.entry) || (call.is_outermost && JavaScriptHolds(call.arguments[0]));
  NoteWork(call);
}

Observer Choose(std::string_view name) {
  if (StartsWith(name, "cuLaunch") ? name != "cuLaunchHostFunc" : name == "cuGraphLaunch") return OnLaunch;
  if (StartsWith(name, "cuMemcpy") || StartsWith(name, "cuMemset")) return NoteWork;
  const int change = StartsWith(name, "cuStreamBeginCapture") ? 1 : name == "cuStreamEndCapture" ? -1 : 0;
  if (!change) return {};
  return [change](const Call& call) {
    if (change > 0 && !call.status) WaitForDevice();
    if (call.status && (*call.status == 0 || change < 0)) open_captures = std::max(open_captures + change, 0);
    PauseZones(open_captures > 0);
  };
}

void Judge(Status status) {
  spent = true;
  if (work.raw || (observing && !kernel)) return;
  for (const auto& [code, fault] : kFaults) {
    if (code != status) continue;
    const char* name = ErrorName(status);
    BeginFault(fault);
    record::Fact("cudaError", name);
    EndVerdict();
  }
}

// Async-signal-safe.
void RecordKernel() {
  if (const char* name = kernel) record::Fact("cudaKernel", name);
}

void OnSample(int signal, siginfo_t* info, void* context) {
  sampler.sa_sigaction(signal, info, context);
  RecordKernel();
}

// cudaNameKernelInSamples(): adds to the watchdog's samples from now on.
void NameKernelInSamples(const Napi::CallbackInfo&) {
  struct sigaction action;
  sigaction(SIGXCPU, nullptr, &action);
  if (!(action.sa_flags & SA_SIGINFO) || action.sa_sigaction == OnSample) return;
  sampler = action;
  action.sa_sigaction = OnSample;
  sigaction(SIGXCPU, &action, nullptr);
}

// cudaWait(programEnded): boolean, whether the process is spent.
Napi::Value WaitNow(const Napi::CallbackInfo& info) {
  const Locked locked(lock);
  if (!observing && primary) {
    work.contexts = {primary};
    work.entry = CurrentEntry();
    work.raw = IsRawEntry(work.entry);
  }
  WaitForDevice();
  if (info[0].ToBoolean()) spent |= open_captures > 0 || IsClogged();
  return Napi::Boolean::New(info.Env(), spent);
}

// cudaReportSanitizer(): ends the process, since compute-sanitizer has seen a fault, unless that is the
// caller's.
void ReportSanitizer(const Napi::CallbackInfo&) {
  const Locked locked(lock);
  spent = true;
  if (IsRawEntry(work.entry)) return;
  BeginFault("sanitizer");
  EndVerdict();
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("cudaReportSanitizer", Napi::Function::New<ReportSanitizer>(env));
  exports.Set("cudaWait", Napi::Function::New<WaitNow>(env));
  exports.Set("cudaNameKernelInSamples", Napi::Function::New<NameKernelInSamples>(env));
}

const Interest interest(Choose);
const Part part(Export);

}  // namespace

void WaitForDevice() {
  // Waiting would spoil a stream capture.
  if (work.contexts.empty() || spent || open_captures > 0 || !primary) return;
  for (const Context context : work.contexts) {
    const OwnCalls own(context);
    if (const Status status = driver.synchronize()) return Judge(status);
  }
  if (kernel) CheckZones(!work.raw);
  kernel = nullptr;
  work.contexts.clear();
  work.raw = false;
}

void BeginFault(const char* fault) {
  BeginVerdict("cuda");
  record::Fact("cudaFault", fault);
  record::Fact("cudaEntry", work.entry);
  RecordKernel();
  record::Stack("launched", work.launch.returns, work.launch.count);
}

}  // namespace probe::cuda
