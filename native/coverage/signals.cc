// The kernel kills a thread that traps while it blocks the signal, and another's handler would take our traps
// for crashes. So the target cannot block the two signals, and taking one over ends coverage in that process.
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>

#include "coverage/coverage.h"
#include "process/modules.h"
#include "process/modules_elf.h"

namespace probe::coverage {
namespace {

using Handler = void (*)(int);

sigset_t WithoutOurs(sigset_t signals) {
  sigdelset(&signals, SIGTRAP);
  sigdelset(&signals, SIGSEGV);
  return signals;
}

void BeforeTakeover(int signal) {
  if (signal == SIGTRAP || signal == SIGSEGV) Stop();
}

template <int (*real)(int, const sigset_t*, sigset_t*)>
int SetMask(int how, const sigset_t* signals, sigset_t* old) {
  if (!signals || how == SIG_UNBLOCK) return real(how, signals, old);
  const sigset_t allowed = WithoutOurs(*signals);
  return real(how, &allowed, old);
}

int SetAction(int signal, const struct sigaction* action, struct sigaction* old) {
  if (!action) return sigaction(signal, action, old);
  BeforeTakeover(signal);
  struct sigaction allowed = *action;
  allowed.sa_mask = WithoutOurs(action->sa_mask);
  return sigaction(signal, &allowed, old);
}

Handler SetHandler(int signal, Handler handler) {
  BeforeTakeover(signal);
  return ::signal(signal, handler);
}

struct Redirection {
  const char* name;
  uintptr_t real, hook;
};

// glibc lists a function once for each of its versions. They share a hash bucket, and so lie close together.
int RedirectVersions(dl_phdr_info* module, size_t, void* data) {
  constexpr int kLongestBucket = 16;
  const auto& [name, real, hook] = *static_cast<Redirection*>(data);
  ElfW(Sym)* first = FindExport(*module, name);
  if (!first || module->dlpi_addr + first->st_value != real) return 0;
  for (ElfW(Sym)* symbol = first + kLongestBucket; symbol >= first; symbol--) {
    if (symbol->st_name == first->st_name && symbol->st_value == first->st_value)
      Overwrite(*module, &symbol->st_value, hook - module->dlpi_addr);
  }
  return 1;
}

// HookImport would come too late for a thread that the target starts while it loads.
template <typename Hook>
void Redirect(const char* name, Hook* hook) {
  Redirection redirection{name, reinterpret_cast<uintptr_t>(dlsym(RTLD_DEFAULT, name)),
                          reinterpret_cast<uintptr_t>(hook)};
  dl_iterate_phdr(RedirectVersions, &redirection);
  HookImport(Scope::kTarget, name, reinterpret_cast<void*>(hook));
}

uintptr_t probe_start, probe_end;

int FindProbe(dl_phdr_info* module, size_t, void*) {
  const auto here = reinterpret_cast<uintptr_t>(&FindProbe);
  for (int index = 0; index < module->dlpi_phnum; index++) {
    probe_start = module->dlpi_addr + module->dlpi_phdr[index].p_vaddr;
    probe_end = probe_start + module->dlpi_phdr[index].p_memsz;
    if (probe_start <= here && here < probe_end) return 1;
  }
  return 0;
}

}  // namespace

void KeepSignals() {
  dl_iterate_phdr(FindProbe, nullptr);
  Redirect("pthread_sigmask", SetMask<pthread_sigmask>);
  Redirect("sigprocmask", SetMask<sigprocmask>);
  Redirect("sigaction", SetAction);
  Redirect("signal", SetHandler);
}

bool OwnsSignal(int signal) {
  struct sigaction action = {};
  sigaction(signal, nullptr, &action);
  const auto handler = reinterpret_cast<uintptr_t>(action.sa_sigaction);
  return probe_start <= handler && handler < probe_end;
}

}  // namespace probe::coverage
