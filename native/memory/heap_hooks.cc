// Every allocation of the process passes through here. With no mode on, that costs a comparison and a jump.
#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>

#include "memory/heap.h"
#include "memory/leak.h"
#include "process/modules.h"

#define CALLER reinterpret_cast<uintptr_t>(__builtin_return_address(0))

namespace probe::heap {
namespace {

constexpr size_t kMallocAlignment = alignof(std::max_align_t);

struct {
  void* (*malloc)(size_t);
  void* (*calloc)(size_t, size_t);
  void* (*realloc)(void*, size_t);
  void* (*memalign)(size_t, size_t);
  void* (*aligned_alloc)(size_t, size_t);
  int (*posix_memalign)(void**, size_t, size_t);
  void (*free)(void*);
  size_t (*malloc_usable_size)(void*);
} real;

bool installed = false;
std::atomic<Mode> mode{Mode::kOff};
std::atomic<int> allowance{0};
// Initial-exec, since the general model allocates.
[[gnu::tls_model("initial-exec")]] thread_local bool unwatched;

bool IsOff() { return mode.load(std::memory_order_relaxed) == Mode::kOff || unwatched; }

bool IsTargets(Mode now, uintptr_t caller, Stack& stack) {
  // Node does not clear the memory of `napi_create_buffer`, so for filling, that is the target's too.
  const Through through = now == Mode::kFill ? Through::kAnything : Through::kRuntime;
  return allowance > 0 && Capture(caller, through, stack) && allowance-- > 0;
}

// Shows a block of the real allocator to the detector. Its first `defined` bytes have their content.
void* Observe(Mode now, void* block, size_t size, size_t defined, uintptr_t caller) {
  if (!block || (now != Mode::kFill && now != Mode::kTrack)) return block;
  Stack stack;
  const bool is_targets = IsTargets(now, caller, stack);
  if (now == Mode::kTrack && is_targets) leak::Add(leak::Resource::kMemory, block, size, stack);
  if (now == Mode::kFill) Fill(block, defined, size, is_targets ? &stack : nullptr);
  return block;
}

// A size that would overflow is refused as it is.
size_t WithSlack(Mode now, size_t size) { return now == Mode::kFill ? std::max(size, size + kSlack) : size; }

[[gnu::noinline]] void* Allocate(size_t size, size_t alignment, bool zeroed, uintptr_t caller) {
  const Mode now = unwatched ? Mode::kOff : mode.load();
  if (Stack stack; now == Mode::kGuard && IsTargets(now, caller, stack)) {
    if (void* block = AllocateGuarded(size, std::max(alignment, kMallocAlignment), zeroed, stack))
      return block;
  }
  const size_t room = WithSlack(now, size);
  void* block = zeroed      ? real.calloc(1, room)
                : alignment ? real.memalign(alignment, room)
                            : real.malloc(room);
  return Observe(now, block, size, zeroed ? size : 0, caller);
}

bool IsAlignment(size_t value) { return value >= sizeof(void*) && (value & (value - 1)) == 0; }

void* Malloc(size_t size) { return IsOff() ? real.malloc(size) : Allocate(size, 0, false, CALLER); }

void* Calloc(size_t count, size_t each) {
  size_t size;
  if (IsOff() || __builtin_mul_overflow(count, each, &size)) return real.calloc(count, each);
  return Allocate(size, 0, true, CALLER);
}

template <auto kReal>
void* Aligned(size_t alignment, size_t size) {
  if (IsOff() || !IsAlignment(alignment)) return (real.*kReal)(alignment, size);
  return Allocate(size, alignment, false, CALLER);
}

int PosixMemalign(void** result, size_t alignment, size_t size) {
  if (IsOff() || !IsAlignment(alignment)) return real.posix_memalign(result, alignment, size);
  void* block = Allocate(size, alignment, false, CALLER);
  if (block) *result = block;
  return block ? 0 : ENOMEM;
}

void Free(void* block) {
  if (guarded.Holds(block)) return FreeGuarded(block, CALLER);
  // Cleared, since the pointers left in it would make what they point to seem reachable.
  if (block && !IsOff() && mode == Mode::kTrack) leak::Remove(block, /*clear=*/true);
  real.free(block);
}

void* Realloc(void* old, size_t size) {
  if (guarded.Holds(old)) {
    const size_t kept = std::min(GuardedSize(old), size);
    void* block = size ? Allocate(size, 0, false, CALLER) : nullptr;
    if (block) memcpy(block, old, kept);
    if (block || !size) FreeGuarded(old, CALLER);
    return block;
  }
  if (IsOff()) return real.realloc(old, size);
  if (!old) return Allocate(size, 0, false, CALLER);
  const Mode now = mode;
  const size_t defined = real.malloc_usable_size(old);
  if (now == Mode::kTrack) leak::Remove(old, /*clear=*/false);
  return Observe(now, real.realloc(old, size ? WithSlack(now, size) : 0), size, defined, CALLER);
}

size_t UsableSize(void* block) {
  return guarded.Holds(block) ? GuardedSize(block) : real.malloc_usable_size(block);
}

struct Hook {
  const char* name;
  void* real;
  void* hook;
};

template <typename Function>
Hook Find(const char* name, Function*& original, Function* hook) {
  void* found = LibcFunction(name);
  original = reinterpret_cast<Function*>(found);
  return {name, found, reinterpret_cast<void*>(hook)};
}

bool Install() {
  const Hook hooks[] = {
      Find("free", real.free, Free),
      Find("realloc", real.realloc, Realloc),
      Find("malloc_usable_size", real.malloc_usable_size, UsableSize),
      Find("malloc", real.malloc, Malloc),
      Find("calloc", real.calloc, Calloc),
      Find("memalign", real.memalign, Aligned<&decltype(real)::memalign>),
      Find("aligned_alloc", real.aligned_alloc, Aligned<&decltype(real)::aligned_alloc>),
      Find("posix_memalign", real.posix_memalign, PosixMemalign),
  };
  if (std::any_of(std::begin(hooks), std::end(hooks), [](const Hook& hook) { return !hook.real; }))
    return false;
  FindRuntimes();
  AfterAdoption(FindRuntimes);
  for (const Hook& hook : hooks) RedirectEverywhere(hook.name, hook.real, hook.hook);
  leak::InstallHooks();
  return true;
}

}  // namespace

bool InstallHooks() {
  static const bool once = installed = Install();
  return once;
}

bool HasHooks() { return installed; }

void SetMode(Mode next, int budget) {
  allowance = budget;
  mode = next;
}

Mode CurrentMode() { return mode.load(std::memory_order_relaxed); }

Unwatched::Unwatched() : outer_(unwatched) { unwatched = true; }
Unwatched::~Unwatched() { unwatched = outer_; }

}  // namespace probe::heap
