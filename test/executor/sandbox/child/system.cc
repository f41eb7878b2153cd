// Raw system calls for the sandbox's tests. Linked with the probe's own sandbox objects, for SandboxedFork.
#include <napi.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <uv.h>

#include <cinttypes>
#include <thread>
#include <vector>

#include "probe.h"
#include "sandbox/sandbox.h"

static std::vector<probe::Exporter>& Exporters() {
  static std::vector<probe::Exporter> exporters;
  return exporters;
}

probe::Part::Part(Exporter exporter) { Exporters().push_back(exporter); }

namespace {

Napi::Value Result(Napi::Env env, long result) {
  return Napi::Number::New(env, result < 0 ? -errno : result);
}

// Arguments are numbers or buffers. A failure is the negated errno.
Napi::Value Syscall(const Napi::CallbackInfo& info) {
  long words[7] = {};
  for (size_t index = 0; index < info.Length(); index++) {
    words[index] = info[index].IsBuffer()
                       ? reinterpret_cast<long>(info[index].As<Napi::Buffer<char>>().Data())
                       : info[index].As<Napi::Number>().Int64Value();
  }
  return Result(info.Env(), syscall(words[0], words[1], words[2], words[3], words[4], words[5], words[6]));
}

// A child in which JavaScript goes on.
Napi::Value ForkWorker(const Napi::CallbackInfo& info) {
  FILE* maps = fopen("/proc/self/maps", "r");
  for (uintptr_t from, to; fscanf(maps, "%" SCNxPTR "-%" SCNxPTR "%*[^\n]", &from, &to) == 2;) {
    madvise(reinterpret_cast<void*>(from), to - from, MADV_DOFORK);
  }
  fclose(maps);
  const pid_t child = probe::SandboxedFork();
  if (child == 0) uv_loop_fork(uv_default_loop());
  return Result(info.Env(), child);
}

// As an addon would.
Napi::Value Fork(const Napi::CallbackInfo& info) {
  const pid_t child = fork();
  if (child == 0) _exit(0);
  return Result(info.Env(), child);
}

// Fails with ENOENT where executing is allowed.
Napi::Value Exec(const Napi::CallbackInfo& info) {
  char* none[] = {nullptr};
  return Result(info.Env(), syscall(SYS_execve, "", none, none));
}

void AbortOnThread(const Napi::CallbackInfo&) { std::thread(abort).join(); }

#ifdef __x86_64__
Napi::Value GetPid32(const Napi::CallbackInfo& info) {
  int result = 20;
  asm volatile("int $0x80" : "+a"(result) : : "r8", "r9", "r10", "r11", "memory");
  return Napi::Number::New(info.Env(), result);
}
#endif

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  for (const probe::Exporter exporter : Exporters()) exporter(env, exports);
  exports["syscall"] = Napi::Function::New(env, Syscall);
  exports["forkWorker"] = Napi::Function::New(env, ForkWorker);
  exports["fork"] = Napi::Function::New(env, Fork);
  exports["exec"] = Napi::Function::New(env, Exec);
  exports["abortOnThread"] = Napi::Function::New(env, AbortOnThread);
#ifdef __x86_64__
  exports["getPid32"] = Napi::Function::New(env, GetPid32);
#endif
  return exports;
}

}  // namespace

NODE_API_MODULE(system, Init)
