// For a trial of whether the sandbox caused a crash: what it refuses the addon seems to succeed. Nothing is
// opened. A second filter traps the calls, and the handler makes each again, under the sandbox, before it
// stands in.
#include <fcntl.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <vector>

#include "probe.h"
#include "process/modules.h"

namespace probe {
namespace {

// As the sixth argument, which none of these calls has, it marks the handler's own.
constexpr uint32_t kAgain = 0x62667369;
// Above the highest id that Linux gives a process.
constexpr long kNoProcess = 1 << 23;

enum StandIn { kZero, kFile, kSocket, kCount, kProcess };

struct Call {
  long number;
  const char* name;
  StandIn stand_in;
  // Which argument is a path, or -1.
  int path;
};

#define CALL(name, stand_in, path) \
  { SYS_##name, #name, stand_in, path }

constexpr Call kCalls[] = {
    CALL(openat, kFile, 1),
    CALL(socket, kSocket, -1),
    CALL(clone, kProcess, -1),
    CALL(write, kCount, -1),
    CALL(pwrite64, kCount, -1),
    CALL(mkdirat, kZero, 1),
    CALL(unlinkat, kZero, 1),
    CALL(renameat2, kZero, 1),
    CALL(linkat, kZero, 1),
    CALL(symlinkat, kZero, 2),
    CALL(truncate, kZero, 0),
    CALL(ftruncate, kZero, -1),
    CALL(fallocate, kZero, -1),
    CALL(fchmod, kZero, -1),
    CALL(fchmodat, kZero, 1),
    CALL(fchown, kZero, -1),
    CALL(fchownat, kZero, 1),
    CALL(utimensat, kZero, -1),
    CALL(bind, kZero, -1),
    CALL(connect, kZero, -1),
    CALL(listen, kZero, -1),
    CALL(ioctl, kZero, -1),
    CALL(kill, kZero, -1),
    CALL(setsid, kZero, -1),
    CALL(setpriority, kZero, -1),
    CALL(prlimit64, kZero, -1),
    CALL(sched_setaffinity, kZero, -1),
    CALL(sched_setscheduler, kZero, -1),
    CALL(sched_setparam, kZero, -1),
    CALL(shmget, kZero, -1),
    CALL(semget, kZero, -1),
    CALL(renameat, kZero, 1),
#ifdef SYS_open
    CALL(open, kFile, 0),
    CALL(creat, kFile, 0),
    CALL(mkdir, kZero, 0),
    CALL(rmdir, kZero, 0),
    CALL(unlink, kZero, 0),
    CALL(rename, kZero, 0),
    CALL(link, kZero, 0),
    CALL(symlink, kZero, 1),
    CALL(chmod, kZero, 0),
    CALL(chown, kZero, 0),
#endif
};

// Of the modules that were there when the trial began.
std::vector<uintptr_t>& earlier = *new std::vector<uintptr_t>();

// An empty file, for when no more may be opened.
long spare = -1;

long Again(long number, const long* with) {
  return syscall(number, with[0], with[1], with[2], with[3], with[4], kAgain);
}

// src/protocol/jobs.ts reads this line.
void Tell(const char* name, const char* path) {
  char line[400] = "\nbinding-fuzz stood in for ";
  strcat(line, name);
  if (path) strncat(strcat(line, " "), path, 300);
  const long with[5] = {STDERR_FILENO, reinterpret_cast<long>(line),
                        static_cast<long>(strlen(strcat(line, "\n")))};
  Again(SYS_write, with);
}

// Node's own calls must get their true answers. An addon counts from the moment that it is mapped.
bool IsCalledByAddon() {
  bool found = false;
  _Unwind_Backtrace(
      [](_Unwind_Context* context, void* data) {
        const uintptr_t address = _Unwind_GetIP(context);
        const Module module = ModuleAt(address);
        bool& is_addon = *static_cast<bool*>(data);
        is_addon = IsTargetAddress(address) ||
                   (module.path && std::find(earlier.begin(), earlier.end(), module.bias) == earlier.end());
        return is_addon ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &found);
  return found;
}

long StandInFor(const Call& call, const long* with) {
  Tell(call.name, call.path < 0 ? nullptr : reinterpret_cast<const char*>(with[call.path]));
  int pair[2];
  const long folder[5] = {AT_FDCWD, reinterpret_cast<long>("."), O_RDONLY | O_DIRECTORY};
  switch (call.stand_in) {
    case kFile: {
      const bool is_folder = with[call.path + 1] & O_DIRECTORY;
      const long file = is_folder ? Again(SYS_openat, folder) : syscall(SYS_memfd_create, "empty", 0);
      return file < 0 ? spare : file;
    }
    case kSocket:
      return socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0 ? pair[0] : -EPERM;
    case kCount:
      return with[2];
    case kProcess:
      return kNoProcess;
    default:
      return 0;
  }
}

// Async-signal-safe, but for the loader's list of modules.
void OnTrap(int, siginfo_t* info, void* raw) {
  const int error = errno;
  mcontext_t& context = static_cast<ucontext_t*>(raw)->uc_mcontext;
#ifdef __x86_64__
  auto& result = context.gregs[REG_RAX];
  const greg_t* in = context.gregs;
  const long with[5] = {in[REG_RDI], in[REG_RSI], in[REG_RDX], in[REG_R10], in[REG_R8]};
#else
  auto& result = context.regs[0];
  long with[5];
  std::copy_n(context.regs, 5, with);
#endif
  for (const Call& call : kCalls) {
    if (call.number != info->si_syscall) continue;
    const long answer = Again(call.number, with);
    const int failure = answer == -1 ? errno : 0;
    const bool is_refused = failure == EACCES || failure == EPERM || failure == EFBIG || failure == EMFILE;
    result = is_refused && IsCalledByAddon() ? StandInFor(call, with) : failure ? -failure : answer;
  }
  errno = error;
}

bool TrapCalls() {
  const auto load = [](size_t offset) {
    return sock_filter BPF_STMT(BPF_LD | BPF_W | BPF_ABS, uint32_t(offset));
  };
  const sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
  // A new thread shares the memory, and libc starts it with every signal blocked.
  std::vector<sock_filter> code{load(offsetof(seccomp_data, args[5])),
                                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, kAgain, 0, 1),
                                allow,
                                load(offsetof(seccomp_data, nr)),
                                BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_clone, 0, 3),
                                load(offsetof(seccomp_data, args[0])),
                                BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, CLONE_VM, 0, 1),
                                allow,
                                load(offsetof(seccomp_data, nr))};
  for (const Call& call : kCalls) {
    code.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, uint32_t(call.number), 0, 1));
    code.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP));
  }
  code.push_back(allow);
  const sock_fprog program{static_cast<unsigned short>(code.size()), code.data()};
  return syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &program) == 0;
}

// These start their process as a thread is started, where no trap can be taken.
FILE* Popen(const char*, const char* mode) { return Tell("popen", nullptr), fopen("/dev/null", mode); }
int System(const char*) { return Tell("system", nullptr), 0; }
int Spawn(pid_t* pid, const char* path) {
  if (pid) *pid = kNoProcess;
  return Tell("posix_spawn", path), 0;
}

// standInForRefusals(): again after each `watchCrashes`, which takes the signal.
void Begin(const Napi::CallbackInfo& info) {
  struct sigaction action = {};
  action.sa_sigaction = OnTrap;
  action.sa_flags = SA_SIGINFO | SA_NODEFER;
  sigaction(SIGSYS, &action, nullptr);
  if (!earlier.empty()) return;
  spare = syscall(SYS_memfd_create, "empty", 0);
  dl_iterate_phdr([](dl_phdr_info* module, size_t, void*) { return earlier.push_back(module->dlpi_addr), 0; },
                  nullptr);
  HookImport(Scope::kTarget, "popen", reinterpret_cast<void*>(Popen));
  HookImport(Scope::kTarget, "system", reinterpret_cast<void*>(System));
  for (const char* name : {"posix_spawn", "posix_spawnp"})
    HookImport(Scope::kTarget, name, reinterpret_cast<void*>(Spawn));
  if (!TrapCalls()) Napi::Error::New(info.Env(), "cannot trap system calls").ThrowAsJavaScriptException();
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("standInForRefusals", Napi::Function::New<Begin>(env));
}

const Part part(Export);

}  // namespace
}  // namespace probe
