// The addon's heap. Hooks on the malloc family pass each call on, or serve the detector that is switched on.
#pragma once

#include <cstddef>
#include <cstdint>
#include <set>

#include "memory/guard_pages.h"

namespace probe::heap {

// heap_hooks.cc

enum class Mode { kOff, kGuard, kFill, kTrack };

// False where the allocator is not glibc's, as under a sanitizer.
bool InstallHooks();
bool HasHooks();

// The mode lapses after `budget` of the target's allocations, which bounds how much slower a call gets.
void SetMode(Mode mode, int budget);
Mode CurrentMode();

// While one lives, this thread's allocations are the probe's own.
class Unwatched {
 public:
  Unwatched();
  ~Unwatched();

 private:
  bool outer_;
};

// heap_symbols.cc

// The function that the C library exports, unless another module's takes its place.
void* LibcFunction(const char* name);

// Turns each way to the function into one to `hook`: imports, pointers in static data, and later look-ups.
void RedirectEverywhere(const char* name, void* real, void* hook);

// heap_callers.cc

// The target's frames alone, innermost first.
struct Stack {
  static constexpr size_t kDepth = 16;
  uintptr_t returns[kDepth];
  size_t count;
  // The C library made the call, for a purpose of its own such as a `FILE`.
  bool is_from_libc;

  // Async-signal-safe.
  void Record(const char* title) const;
};

// What may lie between the target and the allocator: the C and C++ libraries, or Node too.
enum class Through { kRuntime, kAnything };

void FindRuntimes();

// Walks outwards from the return address `caller`. False when the call is not the target's.
bool Capture(uintptr_t caller, Through through, Stack& stack);

// heap_sites.cc: the distinct stacks that one check has seen.

constexpr int kNoSite = -1;

struct Site {
  Stack stack;
  // The export that ran when it was first seen, or null.
  const char* native;
};

int SiteOf(const Stack& stack);
const Site& SiteAt(int site);
int SiteCount();
void ForgetSites();

// heap_guard.cc

extern GuardedPages guarded;

// Blocks of `exact` bytes give up their alignment to end at the guard page.
void BeginGuarding(Side side, size_t exact);
// Null when no slot is free.
void* AllocateGuarded(size_t size, size_t alignment, bool zeroed, const Stack& stack);
void FreeGuarded(void* block, uintptr_t caller);
// Gives a verdict unless `block` is the start of a live block.
size_t GuardedSize(void* block);
// Looks at the canaries of the latest blocks, and gives the number of those since BeginGuarding.
int CheckGuarded();

// heap_fill.cc

// Blocks get so many more bytes, which are filled too. A longer overrun meets the guarded heap's page.
constexpr size_t kSlack = alignof(std::max_align_t);

// The target's new blocks get `pattern` and their slack `slack_pattern`. Those of other sites than
// `only_site`, if there is one, get zeros.
void SetFill(int pattern, int slack_pattern, int only_site);
// Leaves the first `defined` bytes. `stack` is null for a block that is not the target's.
void Fill(void* block, size_t defined, size_t size, const Stack* stack);
// The first few sizes that `only_site` has asked for since SetFill.
std::set<size_t> FilledSizes();

}  // namespace probe::heap
