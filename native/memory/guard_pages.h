// Blocks of memory that each lie between inaccessible pages, with canaries where a page cannot reach.
#pragma once

#include <cstddef>
#include <cstdint>

namespace probe {

enum class Side { kAfter, kBefore };

constexpr int kNoSlot = -1;
constexpr unsigned char kCanary = 0xc7;

struct GuardedBlock {
  unsigned char* start;
  size_t size;
  // The accessible pages.
  unsigned char *low, *high;
  enum { kUnused, kOpen, kClosed } state;
  int next_closed;

  // Async-signal-safe. The damaged canary that is nearest to the block, or null.
  const unsigned char* Damage() const;
};

const unsigned char* LastDamaged(const unsigned char* from, const unsigned char* to);

// The caller locks around Open and Close. The rest is async-signal-safe.
class GuardedPages {
 public:
  // Takes address space alone. An open block costs two of the process's 65,530 mappings, and there are about
  // half as many slots again for larger blocks.
  bool Reserve(int one_page_slots);

  // kNoSlot when the block is too large or a limit is reached. Only a block of one page may hold old bytes.
  int Open(size_t size, size_t alignment, Side side);

  // Makes the block inaccessible, and keeps its slot.
  void Seal(int slot);
  // Also gives the slot up. It is used again when many others have been closed.
  void Close(int slot);

  bool Holds(const void* address) const { return reinterpret_cast<uintptr_t>(address) - base_ < bytes_; }
  // The slot whose block or guard pages hold the address, if it was ever used.
  int SlotAt(uintptr_t address) const;
  int slots() const { return slots_; }
  const GuardedBlock& operator[](int slot) const { return blocks_[slot]; }

 private:
  // Slots of 1, 2, 4 ... 1,024 pages.
  static constexpr int kShelves = 11;

  struct Shelf {
    uintptr_t base;
    size_t stride;
    int first, count, used;
    int oldest_closed, newest_closed, closed;
  };

  int Take(Shelf& shelf);
  void PutBack(int slot);
  Shelf& ShelfOf(int slot);

  uintptr_t base_ = 0;
  size_t bytes_ = 0, open_bytes_ = 0, page_ = 0;
  int slots_ = 0;
  Shelf shelves_[kShelves] = {};
  GuardedBlock* blocks_ = nullptr;
};

// Zeroed memory that costs nothing until it is touched, or null.
void* MapTable(size_t bytes);

}  // namespace probe
