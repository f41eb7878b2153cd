#include "cuda/kernels.h"

#include <cxxabi.h>
#include <signal.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "crash/crash.h"
#include "crash/record.h"
#include "cuda/blocks.h"
#include "cuda/captures.h"
#include "cuda/handles.h"
#include "cuda/zones.h"
#include "napi/given.h"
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
    {721, "trap"},
};

// A stack takes as long as a launch, so only the first have one. A run that confirms makes no more.
constexpr int kTracedLaunches = 256;

// Even a kernel that does nothing takes seconds with many more, and the card may be shared.
constexpr double kMostChosenBlocks = 1 << 24;

// What was sent to the device since it was last waited for.
struct Work {
  std::vector<Context> contexts;
  const char* entry = "";
  // JavaScript chose the kernel's arguments or a copy's extent, so a fault is the caller's.
  bool raw = false;
  // The copy or fill that took a JavaScript buffer for device memory.
  const char* transfer = nullptr;
  Trace launch;
};

Work& work = *new Work();
std::atomic<const char*> kernel{nullptr};
int launches = 0;
// The last work that launched a kernel. In a burst it stands for launches that go unreported.
Work& leading = *new Work();
const char* leading_kernel = nullptr;
bool in_burst = false;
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

void ForgetWork() {
  kernel = nullptr;
  work.contexts.clear();
  work.raw = false;
  work.transfer = nullptr;
}

void NoteWork(const Call& call) {
  if (call.context && !std::count(work.contexts.begin(), work.contexts.end(), call.context))
    work.contexts.push_back(call.context);
}

// The driver refuses a grid with an empty side.
void BoundGrid(uint32_t* grid) {
  if (1.0 * grid[0] * grid[1] * grid[2] > kMostChosenBlocks) grid[0] = 0;
}

// The function or graph is the argument `chosen`. With `has_grid`, the three sides of the grid follow it.
void OnLaunch(const Call& call, bool is_graph, int chosen, bool has_grid) {
  // Most launches are by the export that launched last.
  static const char* last_entry;
  static bool is_raw_entry;
  if (!call.status)
    call.note = reinterpret_cast<uintptr_t>(is_graph      ? "a graph"
                                            : call.kernel ? Demangled(call.kernel)
                                                          : "a kernel");
  const auto* name = reinterpret_cast<const char*>(call.note);
  // Only one kernel is ever in question.
  if (!call.status && kernel && kernel != name) WaitForDevice();
  // Also afterwards, since another thread may have waited in between.
  kernel = name;
  if (!call.status && launches < kTracedLaunches)
    launches++, work.launch = Trace::Here();
  else if (!call.status)
    work.launch.count = 0;
  work.entry = CurrentEntry();
  if (std::exchange(last_entry, work.entry) != work.entry) is_raw_entry = IsRawEntry(work.entry);
  const bool is_raw =
      is_raw_entry || ((call.is_outermost || is_graph) && JavaScriptChose(call.arguments[chosen]));
  if (is_raw && has_grid && !call.status) BoundGrid(reinterpret_cast<uint32_t*>(call.arguments + 1));
  work.raw |= is_raw;
  NoteWork(call);
}

// From the argument `first` on, so many are `addresses` that the device uses.
void OnTransfer(const Call& call, int first, int addresses) {
  NoteWork(call);
  for (int word = first; word < first + addresses; word++) {
    const uintptr_t address = call.arguments[word];
    if (BlockAt(address)) continue;
    work.raw |= given::FindNumber(address) != nullptr;
    if (!given::FindBytes(address)) continue;
    work.transfer = call.outermost;
    if (!kernel) work.entry = CurrentEntry();
  }
}

Observer Choose(std::string_view name) {
  const bool is_graph = name == "cuGraphLaunch";
  if (is_graph || (StartsWith(name, "cuLaunch") && name != "cuLaunchHostFunc")) {
    const int chosen = name == "cuLaunchKernelEx" ? 1 : 0;
    const bool has_grid = name == "cuLaunchKernel" || name == "cuLaunchCooperativeKernel";
    return [=](const Call& call) { OnLaunch(call, is_graph, chosen, has_grid); };
  }
  if (!StartsWith(name, "cuMemcpy") && !StartsWith(name, "cuMemset")) return {};
  name = name.substr(0, name.find("Async"));
  const bool has_two = name == "cuMemcpy" || name == "cuMemcpyDtoD";
  const bool has_one = StartsWith(name, "cuMemset") || name == "cuMemcpyHtoD" || name == "cuMemcpyDtoH";
  const int first = name == "cuMemcpyDtoH" ? 1 : 0, addresses = has_two ? 2 : has_one;
  return [=](const Call& call) { OnTransfer(call, first, addresses); };
}

void Judge(Status status) {
  spent = true;
  if (work.raw || (observing && !kernel && !work.transfer)) return;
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
  if (kernel && work.raw) record::Fact("cudaChosen", "yes");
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

// cudaWait(programEnded): the sum of 1 if the process is spent, and 2 if CUDA was reached since the last
// time.
Napi::Value WaitNow(const Napi::CallbackInfo& info) {
  const Locked locked(lock);
  if (!observing && primary) {
    work.contexts = {primary};
    work.entry = CurrentEntry();
    work.raw = IsRawEntry(work.entry);
  }
  WaitForDevice();
  if (in_burst) {
    MuteLaunches(in_burst = false);
    ForgetWork();
  }
  if (info[0].ToBoolean()) spent |= IsCapturing() || IsClogged();
  return Napi::Number::New(info.Env(), spent + 2 * TakeReached());
}

// cudaBeginBurst(): the calls of the last program are about to be repeated, up to the next `cudaWait`.
// The launch of a kernel that JavaScript chose must still be seen, to bound its grid.
void BeginBurst(const Napi::CallbackInfo&) {
  const Locked locked(lock);
  const char* name = std::exchange(leading_kernel, nullptr);
  if (!name || leading.raw || !observing || leading.entry != CurrentEntry()) return;
  work = leading;
  kernel = name;
  MuteLaunches(in_burst = true);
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
  exports.Set("cudaBeginBurst", Napi::Function::New<BeginBurst>(env));
  exports.Set("cudaWait", Napi::Function::New<WaitNow>(env));
  exports.Set("cudaNameKernelInSamples", Napi::Function::New<NameKernelInSamples>(env));
}

const Interest interest(Choose);
const Part part(Export);

}  // namespace

void WaitForDevice() {
  if (work.contexts.empty() || spent || IsCapturing()) return;
  for (const Context context : work.contexts) {
    const OwnCalls own(context);
    if (const Status status = driver.synchronize()) return Judge(status);
  }
  if (kernel) CheckZones(!work.raw);
  if (in_burst) return;
  if (kernel) leading = work, leading_kernel = kernel;
  ForgetWork();
}

void BeginFault(const char* fault) {
  BeginVerdict("cuda");
  record::Fact("cudaFault", fault);
  record::Fact("cudaEntry", work.entry);
  RecordKernel();
  if (!kernel && work.transfer) record::Fact("cudaTransfer", work.transfer);
  record::Stack("launched", work.launch.returns, work.launch.count);
}

}  // namespace probe::cuda
