// Writes a crash record as JSON to descriptor 3, then dies of the same signal.
// Not async-signal-safe: it only has to work for the faults beside it.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static void Record(int signal, siginfo_t* info, void* context) {
  static char text[1 << 16];
  greg_t* registers = ((ucontext_t*)context)->uc_mcontext.gregs;
  greg_t cause = registers[REG_ERR];
  int length = sprintf(text, "{\"signal\":\"SIG%s\",\"code\":%d,\"address\":\"%p\",", sigabbrev_np(signal),
                       info->si_code, info->si_code > 0 ? info->si_addr : NULL);
  if (registers[REG_TRAPNO] == 14 && info->si_code > 0) {
    length += sprintf(text + length, "\"access\":\"%s\",",
                      cause & 16  ? "execute"
                      : cause & 2 ? "write"
                                  : "read");
  }
  length += sprintf(text + length, "\"stackPointer\":\"%p\",\"mainThread\":true,\"frames\":[",
                    (void*)registers[REG_RSP]);
  void* stack[34];
  int depth = backtrace(stack, 34);
  for (int i = 2; i < depth; i++) {
    char* address = (char*)stack[i] - (i > 2);
    Dl_info symbol;
    struct link_map* map;
    int found = dladdr1(address, &symbol, (void**)&map, RTLD_DL_LINKMAP);
    length += sprintf(text + length, "%s\"%s+0x%lx\"", i > 2 ? "," : "",
                      found ? basename(symbol.dli_fname) : "", found ? (size_t)address - map->l_addr : 0);
  }
  length += sprintf(text + length, "]}");
  if (write(3, text, length) > 0) raise(signal);
}

void* napi_register_module_v1(void* env, void* exports) {
  static char stack[1 << 18];
  void* unused;
  backtrace(&unused, 1);  // The first call loads the unwinder.
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  struct sigaction action = {.sa_sigaction = Record, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESETHAND};
  int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT};
  for (int i = 0; i < 6; i++) sigaction(signals[i], &action, NULL);
  return exports;
}
