#include "crash/signal_stacks.h"

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>

#include "memory/leak.h"
#include "process/modules.h"

namespace probe {
namespace {

constexpr size_t kStackBytes = 128 * 1024;

class SignalStack {
 public:
  SignalStack() {
    stack_t current;
    // A sanitizer's runtime brings its own.
    if (sigaltstack(nullptr, &current) == 0 && !(current.ss_flags & SS_DISABLE)) return;
    memory_ = mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    const stack_t stack{memory_, 0, kStackBytes};
    if (memory_ != MAP_FAILED) sigaltstack(&stack, nullptr);
  }

  ~SignalStack() {
    if (memory_ == MAP_FAILED) return;
    const stack_t none{nullptr, SS_DISABLE, 0};
    sigaltstack(&none, nullptr);
    munmap(memory_, kStackBytes);
  }

 private:
  void* memory_ = MAP_FAILED;
};

struct Start {
  void* (*routine)(void*);
  void* argument;
};

void* RunWithSignalStack(void* data) {
  const Start start = *static_cast<Start*>(data);
  delete static_cast<Start*>(data);
  thread_local const SignalStack stack;
  return start.routine(start.argument);
}

int CreateThread(pthread_t* thread, const pthread_attr_t* attributes, void* (*routine)(void*),
                 void* argument) {
  auto* start = new Start{routine, argument};
  const int error = pthread_create(thread, attributes, RunWithSignalStack, start);
  if (error) delete start;
  if (!error)
    leak::Acquired(leak::Resource::kThread, reinterpret_cast<void*>(*thread), 0, __builtin_return_address(0));
  return error;
}

}  // namespace

void GiveThreadsSignalStacks() {
  // Never destroyed, since exit handlers can overflow the stack too.
  new SignalStack();
  HookImport(Scope::kAll, "pthread_create", reinterpret_cast<void*>(CreateThread));
}

}  // namespace probe
