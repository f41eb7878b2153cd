// The guarded heap: a slot of pages for each block, inaccessible once it is freed.
#include <signal.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <mutex>

#include "crash/crash.h"
#include "crash/record.h"
#include "memory/heap.h"

namespace probe::heap {

GuardedPages guarded;

namespace {

constexpr int kOnePageSlots = 8192;
constexpr int kMostRecent = 1024;
// A loop makes its objects once, and later steps may damage them.
constexpr int kMostCarried = 32;
// No byte is zero, so a string without its terminator runs on to the guard page. As a pointer it lies in the
// kernel's half, where a fault tells its address. src/detect/crash/recognisers/signals.ts knows it.
constexpr uint64_t kFreshWord = 0xffffbebebebebebe;

struct History {
  Stack allocated, freed;
};

History* histories;
std::mutex lock;
Side guard_side;
size_t exact_size;
// The blocks of this program, after a few of earlier ones that are still open.
int recent[kMostCarried + kMostRecent];
int recent_count = 0, carried = 0;

// Async-signal-safe.
void WriteFacts(const char* fault, int slot, uintptr_t address) {
  record::Fact("fault", fault);
  if (slot == kNoSlot) return;
  record::Fact("offset", address - reinterpret_cast<uintptr_t>(guarded[slot].start));
  record::Fact("size", guarded[slot].size);
  histories[slot].allocated.Record("allocated");
  if (guarded[slot].state == GuardedBlock::kClosed) histories[slot].freed.Record("freed");
}

[[noreturn]] void Verdict(const char* fault, int slot, const void* address) {
  SetMode(Mode::kOff, 0);
  BeginVerdict("guarded-heap");
  WriteFacts(fault, slot, reinterpret_cast<uintptr_t>(address));
  EndVerdict();
}

// Async-signal-safe.
void Describe(const Fault& fault) {
  const int slot = fault.signal == SIGSEGV && fault.code > 0 ? guarded.SlotAt(fault.address) : kNoSlot;
  if (slot == kNoSlot || fault.address == fault.instruction) return;
  record::Fact("detector", "guarded-heap");
  WriteFacts(guarded[slot].state == GuardedBlock::kOpen ? "overrun" : "freed", slot, fault.address);
}

void CheckCanaries(int slot) {
  if (const unsigned char* damage = guarded[slot].Damage()) Verdict("canary", slot, damage);
}

int LiveSlot(void* block) {
  const int slot = guarded.SlotAt(reinterpret_cast<uintptr_t>(block));
  if (slot == kNoSlot || guarded[slot].start != block) Verdict("invalid-free", slot, block);
  if (guarded[slot].state != GuardedBlock::kOpen) Verdict("double-free", slot, block);
  return slot;
}

}  // namespace

void BeginGuarding(Side side, size_t exact) {
  static const bool ready = [] {
    AddDescriber(Describe);
    return guarded.Reserve(kOnePageSlots) &&
           (histories = static_cast<History*>(MapTable(guarded.slots() * sizeof(History))));
  }();
  const std::lock_guard held(lock);
  guard_side = side;
  exact_size = exact;
  int* const end = std::remove_if(recent, recent + recent_count,
                                  [](int slot) { return guarded[slot].state != GuardedBlock::kOpen; });
  recent_count = carried = std::min<int>(end - recent, kMostCarried);
  memmove(recent, end - carried, carried * sizeof *recent);
  if (ready) SetMode(Mode::kGuard, kMostRecent);
}

void* AllocateGuarded(size_t size, size_t alignment, bool zeroed, const Stack& stack) {
  const std::lock_guard held(lock);
  const int slot = guarded.Open(size, size == exact_size ? 1 : alignment, guard_side);
  if (slot == kNoSlot) return nullptr;
  histories[slot].allocated = stack;
  if (recent_count < carried + kMostRecent) recent[recent_count++] = slot;
  unsigned char* const start = guarded[slot].start;
  const size_t filled = std::min<size_t>(size, getpagesize());
  const uint64_t word = zeroed ? 0 : kFreshWord;
  const size_t whole = filled - filled % sizeof word;
  for (size_t at = 0; at < whole; at += sizeof word) memcpy(start + at, &word, sizeof word);
  memcpy(start + whole, &word, filled - whole);
  return start;
}

void FreeGuarded(void* block, uintptr_t caller) {
  Stack stack;
  Capture(caller, Through::kRuntime, stack);
  const std::lock_guard held(lock);
  const int slot = LiveSlot(block);
  CheckCanaries(slot);
  histories[slot].freed = stack;
  guarded.Close(slot);
}

size_t GuardedSize(void* block) {
  const std::lock_guard held(lock);
  return guarded[LiveSlot(block)].size;
}

int CheckGuarded() {
  const std::lock_guard held(lock);
  for (int index = 0; index < recent_count; index++) {
    if (guarded[recent[index]].state == GuardedBlock::kOpen) CheckCanaries(recent[index]);
  }
  return recent_count - carried;
}

}  // namespace probe::heap
