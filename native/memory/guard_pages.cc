#include "memory/guard_pages.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

namespace probe {
namespace {

// As wide as a vector store. A longer overrun passes through them on its way.
constexpr ptrdiff_t kCanaryBytes = 32;
constexpr size_t kMostOpenBytes = size_t{96} << 20;
constexpr int kFewestSlots = 8;
// A sixteenth of a shelf stays closed. Reuse comes before new slots, whose first touch costs a page fault.
constexpr int kQuarantineShare = 16;

unsigned char* CanariesFrom(const GuardedBlock& block) {
  return block.start - std::min(kCanaryBytes, block.start - block.low);
}

unsigned char* CanariesTo(const GuardedBlock& block) {
  unsigned char* end = block.start + block.size;
  return end + std::min(kCanaryBytes, block.high - end);
}

bool IsIntact(const unsigned char* from, const unsigned char* to) {
  return from == to || (*from == kCanary && memcmp(from, from + 1, to - from - 1) == 0);
}

}  // namespace

void* MapTable(size_t bytes) {
  void* table = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return table == MAP_FAILED ? nullptr : table;
}

const unsigned char* LastDamaged(const unsigned char* from, const unsigned char* to) {
  if (IsIntact(from, to)) return nullptr;
  while (--to > from && *to == kCanary) continue;
  return to;
}

const unsigned char* GuardedBlock::Damage() const {
  const unsigned char *end = start + size, *to = CanariesTo(*this);
  if (IsIntact(end, to)) return LastDamaged(CanariesFrom(*this), start);
  return std::find_if(end, to - 1, [](unsigned char byte) { return byte != kCanary; });
}

bool GuardedPages::Reserve(int one_page_slots) {
  page_ = getpagesize();
  size_t bytes = 0;
  for (int order = 0; order < kShelves; order++) {
    const int count = order == 0 ? one_page_slots : std::max(kFewestSlots, one_page_slots >> (order + 1));
    shelves_[order] = {bytes, ((size_t{1} << order) + 2) * page_, slots_, count, 0, kNoSlot, kNoSlot, 0};
    bytes += shelves_[order].stride * count;
    slots_ += count;
  }
  blocks_ = static_cast<GuardedBlock*>(MapTable(slots_ * sizeof *blocks_));
  void* area = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (!blocks_ || area == MAP_FAILED) return false;
  base_ = reinterpret_cast<uintptr_t>(area);
  for (Shelf& shelf : shelves_) shelf.base += base_;
  bytes_ = bytes;
  return true;
}

int GuardedPages::Take(Shelf& shelf) {
  if (shelf.closed <= std::max(2, shelf.count / kQuarantineShare))
    return shelf.used < shelf.count ? shelf.first + shelf.used++ : kNoSlot;
  const int slot = shelf.oldest_closed;
  shelf.oldest_closed = blocks_[slot].next_closed;
  shelf.closed--;
  return slot;
}

void GuardedPages::PutBack(int slot) {
  Shelf& shelf = ShelfOf(slot);
  (shelf.closed++ ? blocks_[shelf.newest_closed].next_closed : shelf.oldest_closed) = slot;
  shelf.newest_closed = slot;
}

GuardedPages::Shelf& GuardedPages::ShelfOf(int slot) {
  Shelf* shelf = shelves_;
  while (slot >= shelf->first + shelf->count) shelf++;
  return *shelf;
}

int GuardedPages::Open(size_t size, size_t alignment, Side side) {
  if (!bytes_ || alignment > page_ || size > page_ << (kShelves - 1)) return kNoSlot;
  const size_t span = std::max(page_, (size + page_ - 1) & -page_);
  if (open_bytes_ + span > kMostOpenBytes) return kNoSlot;
  Shelf* shelf = shelves_;
  while (shelf->stride < span + 2 * page_) shelf++;
  const int slot = Take(*shelf);
  if (slot == kNoSlot) return kNoSlot;

  auto* low = reinterpret_cast<unsigned char*>(shelf->base + (slot - shelf->first) * shelf->stride + page_);
  if (mprotect(low, span, PROT_READ | PROT_WRITE) != 0) {
    PutBack(slot);
    return kNoSlot;
  }
  open_bytes_ += span;
  unsigned char* start = side == Side::kBefore ? low : low + ((span - size) & -alignment);
  const GuardedBlock& block = blocks_[slot] = {start, size, low, low + span, GuardedBlock::kOpen, kNoSlot};
  std::fill(CanariesFrom(block), start, kCanary);
  std::fill(start + size, CanariesTo(block), kCanary);
  return slot;
}

void GuardedPages::Seal(int slot) {
  GuardedBlock& block = blocks_[slot];
  block.state = GuardedBlock::kClosed;
  mprotect(block.low, block.high - block.low, PROT_NONE);
}

void GuardedPages::Close(int slot) {
  Seal(slot);
  const GuardedBlock& block = blocks_[slot];
  const size_t span = block.high - block.low;
  if (span > page_) madvise(block.low, span, MADV_DONTNEED);
  open_bytes_ -= span;
  PutBack(slot);
}

int GuardedPages::SlotAt(uintptr_t address) const {
  for (const Shelf& shelf : shelves_) {
    if (address - shelf.base >= shelf.stride * shelf.used) continue;
    const int slot = shelf.first + (address - shelf.base) / shelf.stride;
    return blocks_[slot].state == GuardedBlock::kUnused ? kNoSlot : slot;
  }
  return kNoSlot;
}

}  // namespace probe
