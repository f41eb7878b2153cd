// Records the fault and the stack of a dying thread. Async-signal-safe, but for the loader's list of modules,
// which the unwinder walks too.
#include "crash/crash.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "crash/context.h"
#include "crash/record.h"
#include "crash/signal_stacks.h"
#include "napi/natives.h"
#include "probe.h"
#include "process/fork.h"
#include "process/journal.h"

namespace probe {
namespace {

constexpr int kFatalSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS};
// The watchdog's request for the stack of a thread that seems stuck.
constexpr int kSampleSignal = SIGXCPU;
constexpr int kMostFrames = 64;
constexpr int kMostCallbacks = 8;

bool (*resumers[kMostCallbacks])(Fault&);
void (*describers[kMostCallbacks])(const Fault&);
bool (*try_wasm_trap)(int, siginfo_t*, void*);

// The handlers from which the probe has taken its signals back. They still get their turn.
struct sigaction displaced[NSIG];
// In `si_errno`, which the kernel leaves 0: a displaced handler has been given this fault.
constexpr int kForwarded = -1;
// Where the record starts of a fault that such a handler may have survived by a long jump.
constexpr uint32_t kNone = -1;
uint32_t tentative = kNone;

std::atomic<long> writer{0};
// What ends the process if writing the record faults in its turn.
int first_signal = SIGABRT;

template <typename Callback>
void Append(Callback (&list)[kMostCallbacks], Callback callback) {
  for (Callback& slot : list) {
    if (slot && slot != callback) continue;
    slot = callback;
    return;
  }
  abort();
}

[[noreturn]] void Die(int signal) {
  AnnounceCrash(signal);
  ::signal(signal, SIG_DFL);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, signal);
  pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
  raise(signal);
  _exit(128 + signal);
}

// One thread writes at a time. False if this one already does.
bool Lock() {
  const long self = syscall(SYS_gettid);
  for (long holder = 0; !writer.compare_exchange_strong(holder, self); holder = 0) {
    if (holder == self) return false;
    usleep(1000);
  }
  return true;
}

struct Walk {
  // Frames are skipped up to this interrupted instruction; 0 skips none.
  uintptr_t first;
  int written;
};

_Unwind_Reason_Code WriteFrame(_Unwind_Context* context, void* data) {
  Walk& walk = *static_cast<Walk*>(data);
  int interrupted = 0;
  const uintptr_t address = _Unwind_GetIPInfo(context, &interrupted);
  if (walk.first && address != walk.first) return _URC_NO_REASON;
  walk.first = 0;
  if (address) record::Frame(interrupted ? address : address - 1, _Unwind_GetRegionStart(context));
  return ++walk.written < kMostFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void WriteStack(uintptr_t first) {
  if (const char* name = RunningNative()) record::Fact("native", name);
  if (const char* name = LastNative()) record::Fact("lastNative", name);
  Walk walk{first, 0};
  _Unwind_Backtrace(WriteFrame, &walk);
  if (first && walk.written == 0) record::Frame(first, 0);
}

void OnFatal(int signal, siginfo_t* info, void* raw);

bool IsOurs(const struct sigaction& action) { return action.sa_sigaction == OnFatal; }

void DropTentativeRecord() {
  if (journal && tentative != kNone) journal->crash_length = tentative;
  tentative = kNone;
}

// The fault is recorded first, since the addon's handler may end the process. True if it has dealt with the
// fault.
bool IsSurvived(int signal, siginfo_t* info, void* raw, uint32_t record_start) {
  const struct sigaction theirs = displaced[signal];
  if (!theirs.sa_sigaction || info->si_code <= 0) return false;
  tentative = record_start;
  info->si_errno = kForwarded;
  writer = 0;
  if (theirs.sa_flags & SA_SIGINFO) {
    theirs.sa_sigaction(signal, info, raw);
  } else {
    theirs.sa_handler(signal);
  }
  Lock();
  struct sigaction now;
  sigaction(signal, nullptr, &now);
  // It has stepped aside, so that the fault strikes again and ends the process.
  if (!IsOurs(now) || (theirs.sa_flags & SA_RESETHAND)) return false;
  DropTentativeRecord();
  writer = 0;
  return true;
}

void OnFatal(int signal, siginfo_t* info, void* raw) {
  if (info->si_errno == kForwarded) Die(signal);
  const int error = errno;
  auto& context = *static_cast<ucontext_t*>(raw);
  Fault fault{signal, info->si_code, reinterpret_cast<uintptr_t>(info->si_addr), InstructionPointer(context)};
  for (auto resume : resumers) {
    if (!resume || !resume(fault)) continue;
    errno = error;
    return;
  }
  if (signal == SIGSEGV && try_wasm_trap && try_wasm_trap(signal, info, raw)) return;
  if (!Lock()) Die(first_signal);
  first_signal = signal;
  if (info->si_code > 0) DropTentativeRecord();
  const uint32_t record_start = journal ? journal->crash_length : 0;
  const mcontext_t registers = context.uc_mcontext;

  const bool has_address = (signal == SIGSEGV || signal == SIGBUS) && fault.code > 0;
  const bool jumped = has_address && fault.address == fault.instruction;
  const char* access = jumped ? "execute" : has_address ? AccessOf(context) : "-";
  record::Fault(signal, fault.code, fault.address, StackPointer(context), access);
  if (jumped) ReturnToCaller(context);
  WriteStack(fault.instruction);
  for (auto describe : describers) {
    if (describe) describe(fault);
  }
  context.uc_mcontext = registers;
  if (!IsSurvived(signal, info, raw, record_start)) Die(signal);
  errno = error;
}

void OnSample(int signal, siginfo_t*, void* raw) {
  const int error = errno;
  auto& context = *static_cast<ucontext_t*>(raw);
  if (!Lock()) return;
  first_signal = SIGKILL;
  record::Fault(signal, 0, 0, StackPointer(context), "-");
  WriteStack(InstructionPointer(context));
  writer = 0;
  errno = error;
}

void RecordExit() {
  if (!journal || journal->finished || !Lock()) return;
  record::Fault(0, 0, 0, 0, "-");
  WriteStack(0);
  writer = 0;
}

// Gives the action that it replaces.
struct sigaction Handle(int signal, void (*handler)(int, siginfo_t*, void*)) {
  struct sigaction action = {}, before = {};
  action.sa_sigaction = handler;
  // SA_NODEFER lets a fault in the handler come back here, where it dies of the first signal.
  action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
  sigaction(signal, &action, &before);
  return before;
}

// watchCrashes(): may be called again, to take the signals back from a library that has taken them.
void Watch(const Napi::CallbackInfo&) {
  static const bool once = [] {
    // Node's own handler serves the traps of WebAssembly.
    try_wasm_trap = reinterpret_cast<decltype(try_wasm_trap)>(
        dlsym(RTLD_DEFAULT, "_ZN2v830TryHandleWebAssemblyTrapPosixEiP9siginfo_tPv"));
    // The unwinder allocates on its first use.
    _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_END_OF_STACK; }, nullptr);
    GiveThreadsSignalStacks();
    return atexit(RecordExit) == 0;
  }();
  (void)once;
  static bool has_watched = false;
  for (const int signal : kFatalSignals) {
    const struct sigaction before = Handle(signal, OnFatal);
    const bool is_handler = before.sa_handler != SIG_DFL && before.sa_handler != SIG_IGN;
    if (has_watched && is_handler && !IsOurs(before)) displaced[signal] = before;
  }
  has_watched = true;
  Handle(kSampleSignal, OnSample);
  // Node makes a pipe non-blocking when it opens a stream on it, and last words would be lost in a full one.
  for (const int output : {STDOUT_FILENO, STDERR_FILENO})
    fcntl(output, F_SETFL, fcntl(output, F_GETFL) & ~O_NONBLOCK);
}

// verdict(detector, facts)
void Verdict(const Napi::CallbackInfo& info) {
  const std::string detector = info[0].ToString();
  const auto facts = info[1].As<Napi::Object>();
  const auto names = facts.GetPropertyNames();
  BeginVerdict(detector.c_str());
  for (uint32_t index = 0; index < names.Length(); index++) {
    const std::string name = names.Get(index).ToString(), value = facts.Get(name).ToString();
    record::Fact(name.c_str(), value.c_str());
  }
  EndVerdict();
}

// leave(status)
void Leave(const Napi::CallbackInfo& info) { _exit(info[0].ToNumber().Int32Value()); }

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("watchCrashes", Napi::Function::New<Watch>(env));
  exports.Set("verdict", Napi::Function::New<Verdict>(env));
  exports.Set("leave", Napi::Function::New<Leave>(env));
}

const Part part(Export);

}  // namespace

void AddResumer(bool (*resume)(Fault&)) { Append(resumers, resume); }
void AddDescriber(void (*describe)(const Fault&)) { Append(describers, describe); }

void BeginVerdict(const char* detector) {
  if (!Lock()) Die(first_signal);
  first_signal = SIGABRT;
  record::Fault(SIGABRT, 0, 0, 0, "-");
  record::Fact("detector", detector);
  WriteStack(0);
}

void EndVerdict() { Die(SIGABRT); }

void SkipExitHandlers() {
#ifdef __GLIBC__
  on_exit(
      [](int status, void*) {
        RecordExit();
        _exit(status);
      },
      nullptr);
#else
  // Without on_exit the status is not to be had. Confirming, in a fresh Node, finds it.
  atexit([] {
    RecordExit();
    _exit(EXIT_FAILURE);
  });
#endif
}

}  // namespace probe
