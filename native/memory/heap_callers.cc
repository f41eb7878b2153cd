// Whose an allocation is. `new`, `strdup` and `std::string` reach malloc from inside a system library.
#include <link.h>
#include <unwind.h>

#include <algorithm>
#include <atomic>
#include <cstring>
#include <iterator>

#include "crash/record.h"
#include "memory/heap.h"
#include "memory/leak.h"
#include "process/modules.h"

namespace probe::heap {
namespace {

constexpr int kMostSteps = 32 + Stack::kDepth;
#ifdef __x86_64__
constexpr bool kIsX64 = true;
#else
constexpr bool kIsX64 = false;
#endif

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

// What is the target's changes with each adoption of modules.
std::atomic<int> adoptions{0};

// Unwinding is most of what a watched allocation costs, and few stacks allocate. So each walk is kept with
// the words that it read its return addresses from. While those are the same, so is the stack, unless a
// frame of varying size has left old words in place. A stack may itself be a block that leaks, so its
// addresses are hidden.
struct Trail {
  static constexpr int kMostWords = Stack::kDepth + 4;

  bool IsAt(uintptr_t here, uintptr_t from, Through how) const {
    if (frame != here || caller != from || through != how || adoption != adoptions) return false;
    for (int at = 0; at < count; at++) {
      if (*reinterpret_cast<const uintptr_t*>(words[at] - leak::Hide(nullptr)) != returns[at]) return false;
    }
    return true;
  }

  // Only x64 keeps a return address right below the caller's frame.
  void Add(_Unwind_Context* context, uintptr_t address) {
    const auto* word = reinterpret_cast<const uintptr_t*>(_Unwind_GetCFA(context)) - 1;
    if (!kIsX64 || count == kMostWords || *word != address) frame = 0;
    if (!frame) return;
    words[count] = leak::Hide(word);
    returns[count++] = address;
  }

  // 0 for one that cannot be followed again.
  uintptr_t frame, caller;
  Through through;
  int adoption, count;
  uintptr_t words[kMostWords], returns[kMostWords];
  Stack stack;
};

struct Shelf {
  std::atomic<bool> is_taken;
  unsigned added;
  Trail trails[4];
} shelves[128];

struct Walk {
  // Cleared when it is reached.
  uintptr_t caller;
  Through through;
  Trail& trail;
  int steps;
};

// The unwinder stops by itself at JavaScript's frames, so what a callback allocates is not the target's.
_Unwind_Reason_Code Step(_Unwind_Context* context, void* data) {
  Walk& walk = *static_cast<Walk*>(data);
  const uintptr_t address = _Unwind_GetIP(context);
  if (++walk.steps > kMostSteps) return _URC_END_OF_STACK;
  if (walk.caller && address != walk.caller) return _URC_NO_REASON;
  walk.caller = 0;
  walk.trail.Add(context, address);
  Stack& stack = walk.trail.stack;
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

void FindRuntimes() {
  dl_iterate_phdr(NoteLibrary, nullptr);
  adoptions++;
}

bool Capture(uintptr_t caller, Through through, Stack& stack) {
  stack.count = 0;
  const Library* library = LibraryAt(caller);
  stack.is_from_libc = library == &libraries[0];
  if (library ? !library->is_runtime : through == Through::kRuntime && !IsTargetAddress(caller)) return false;
  const auto frame = leak::Hide(__builtin_frame_address(0));
  Shelf& shelf = shelves[(frame >> 4 ^ caller) % std::size(shelves)];
  // No thread waits for another here.
  const bool has_shelf = !shelf.is_taken.exchange(true, std::memory_order_acquire);
  const auto is_here = [&](const Trail& one) { return one.IsAt(frame, caller, through); };
  const Trail* const end = std::end(shelf.trails);
  const Trail* known = has_shelf ? std::find_if(std::cbegin(shelf.trails), end, is_here) : end;
  if (known != end) {
    stack = known->stack;
  } else {
    const Unwatched unwatched;
    Trail trail{frame, caller, through, adoptions, 0, {}, {}, {}};
    // Not into `stack`, whose unused words may be old pointers that would keep leaked blocks alive.
    trail.stack.is_from_libc = stack.is_from_libc;
    Walk walk{caller, through, trail, 0};
    _Unwind_Backtrace(Step, &walk);
    stack = trail.stack;
    if (has_shelf && trail.frame && trail.count)
      shelf.trails[shelf.added++ % std::size(shelf.trails)] = trail;
  }
  if (has_shelf) shelf.is_taken.store(false, std::memory_order_release);
  return stack.count > 0;
}

}  // namespace probe::heap
