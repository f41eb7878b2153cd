// Whose an allocation is. `new`, `strdup` and `std::string` reach malloc from inside a system library.
#include <link.h>
#include <unwind.h>

#include <atomic>
#include <cstring>

#include "crash/record.h"
#include "memory/heap.h"
#include "process/modules.h"

namespace probe::heap {
namespace {

constexpr int kMostSteps = 32 + Stack::kDepth;

struct Library {
  const char* name;
  // Whether its allocations may be the target's. The others allocate under locks that unwinding takes.
  bool is_runtime;
  std::atomic<uintptr_t> start{0}, end{0};
};

Library libraries[] = {{"/libc.so", true},      {"/libstdc++.so", true}, {"/libc++.so", true},
                       {"/libc++abi.so", true}, {"/libgcc_s.so", false}, {"/ld-linux", false}};

const Library* LibraryAt(uintptr_t address) {
  for (const Library& library : libraries) {
    if (library.start <= address && address < library.end) return &library;
  }
  return nullptr;
}

int NoteLibrary(dl_phdr_info* module, size_t, void*) {
  for (Library& library : libraries) {
    if (library.end || !strstr(module->dlpi_name, library.name)) continue;
    library.start = module->dlpi_addr;
    for (int index = 0; index < module->dlpi_phnum; index++) {
      const auto& segment = module->dlpi_phdr[index];
      if (segment.p_type == PT_LOAD) library.end = module->dlpi_addr + segment.p_vaddr + segment.p_memsz;
    }
  }
  return 0;
}

struct Walk {
  // Cleared when it is reached.
  uintptr_t caller;
  Through through;
  Stack& stack;
  int steps;
};

// The unwinder stops by itself at JavaScript's frames, so what a callback allocates is not the target's.
_Unwind_Reason_Code Step(_Unwind_Context* context, void* data) {
  Walk& walk = *static_cast<Walk*>(data);
  const uintptr_t address = _Unwind_GetIP(context);
  if (++walk.steps > kMostSteps) return _URC_END_OF_STACK;
  if (walk.caller && address != walk.caller) return _URC_NO_REASON;
  walk.caller = 0;
  Stack& stack = walk.stack;
  if (IsTargetAddress(address)) {
    stack.returns[stack.count++] = address;
    return stack.count < Stack::kDepth ? _URC_NO_REASON : _URC_END_OF_STACK;
  }
  const bool goes_on = stack.count == 0 && (walk.through == Through::kAnything || LibraryAt(address));
  return goes_on ? _URC_NO_REASON : _URC_END_OF_STACK;
}

}  // namespace

void Stack::Record(const char* title) const {
  if (count) record::Stack(title, returns, count);
}

void FindRuntimes() { dl_iterate_phdr(NoteLibrary, nullptr); }

bool Capture(uintptr_t caller, Through through, Stack& stack) {
  stack.count = 0;
  const Library* library = LibraryAt(caller);
  stack.is_from_libc = library == &libraries[0];
  if (library ? !library->is_runtime : through == Through::kRuntime && !IsTargetAddress(caller)) return false;
  const Unwatched unwatched;
  Walk walk{caller, through, stack, 0};
  _Unwind_Backtrace(Step, &walk);
  return stack.count > 0;
}

}  // namespace probe::heap
