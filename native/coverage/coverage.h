// Block coverage of an unmodified binary: each block starts with a breakpoint that removes itself.
#pragma once

#include <cstddef>
#include <cstdint>

namespace probe::coverage {

// The file that is shared with the supervisor. Mirrors src/target/coverage/shared-file.ts.
constexpr size_t kMostBinaries = 128, kMostOrders = (1 << 22) - 8192, kSlotHits = (1 << 14) - 1;

struct Binary {
  uint64_t device, inode, modified;
  // Whole pages, as the file numbers its addresses. The hidden ones hold nothing but code.
  uint32_t start, end, file_offset, hidden_start, hidden_end;
  uint32_t unused[117];
};

struct Order {
  uint32_t address;
  uint8_t binary;
  uint8_t arm;
  uint16_t seal;
};

// Only the supervisor writes it, and only by appending. Children map it read-only.
struct Plan {
  Binary binaries[kMostBinaries];
  Order orders[kMostOrders];
};

// A ring that the children of one fork server write in turn.
struct Slot {
  uint32_t count, unused;
  struct {
    uint32_t address;
    // `entry` is the one that was called last, by its place among the job's names.
    uint16_t binary, entry;
  } hits[kSlotHits];
};

// The plan has no length: it ends at the first order that is not, or not yet wholly, written.
inline bool IsSealed(Order order) {
  const uint32_t mixed = (order.address ^ order.binary << 1 ^ order.arm) * 0x9e3779b1u;
  return order.seal == (mixed >> 16 | 1);
}

// Gives every binary its own code back, for the rest of this process. Async-signal-safe.
void Stop();

// Keeps the signals that coverage lives on deliverable. Must come before the target loads.
void KeepSignals();

// Whether the probe handles this signal.
bool OwnsSignal(int signal);

}  // namespace probe::coverage
