// Armed pages are execute-only, which processors with protection keys enforce. Code that reads them, be it a
// checksum or a table in hand-written assembly, faults first and is then given the original page.
#include "coverage/code.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "coverage/trap.h"

namespace probe::coverage {
namespace {

const uintptr_t kPage = getpagesize();
constexpr int kReadable = PROT_READ | PROT_EXEC, kWritable = kReadable | PROT_WRITE;
constexpr int kMostSinglePages = 256;

uint8_t* At(uintptr_t address) { return reinterpret_cast<uint8_t*>(address); }

Opcode Read(const uint8_t* code) { return *reinterpret_cast<const Opcode*>(code); }

void Write(uintptr_t address, Opcode opcode) {
  *reinterpret_cast<volatile Opcode*>(address) = opcode;
  __builtin___clear_cache(At(address), At(address + sizeof opcode));
}

}  // namespace

bool Code::Open(const char* path, uintptr_t bias, const Binary& binary, uint8_t index) {
  bias_ = bias;
  index_ = index;
  // The plan counts in pages of 4 KiB, and an arm64 kernel may have larger ones.
  const uintptr_t lead = binary.start % kPage;
  start_ = bias + binary.start - lead;
  size_ = (binary.end - binary.start + lead + kPage - 1) & -kPage;
  hidden_start_ = bias + binary.hidden_start;
  hidden_size_ = kHidesCode ? binary.hidden_end - binary.hidden_start : 0;

  const int file = open(path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  void* original = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file, binary.file_offset - lead);
  close(file);
  if (original == MAP_FAILED) return false;
  void* bits = MAP_FAILED;
  // Text relocations, or a patch made while it loaded, would be lost when a page is restored.
  if (memcmp(original, At(start_), size_) == 0)
    bits = mmap(nullptr, size_ / 8, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (bits == MAP_FAILED) return munmap(original, size_), false;
  original_ = static_cast<uint8_t*>(original);
  was_armed_ = static_cast<uint8_t*>(bits);
  return true;
}

void Code::Follow(const Plan& plan) {
  // Opening all of a large binary takes milliseconds, so a few pages are opened one by one.
  int single_pages = changed_ && (!hidden_size_ || OwnsSignal(SIGSEGV)) ? kMostSinglePages : 0;
  bool is_all_open = false;
  uintptr_t open_page = 0;
  for (; next_order_ < kMostOrders; next_order_++) {
    const Order order = plan.orders[next_order_];
    if (!IsSealed(order)) break;
    const uintptr_t address = bias_ + order.address, offset = address - start_, page = address & -kPage;
    if (order.binary != index_ || !Holds(address) || Read(original_ + offset) == kTrap) continue;
    if (!is_all_open && page != open_page) {
      if (open_page) ProtectPage(open_page);
      open_page = page;
      is_all_open = single_pages-- <= 0 || mprotect(At(page), kPage, kWritable) != 0;
      if (is_all_open && mprotect(At(start_), size_, kWritable) != 0) return;
    }
    changed_ = true;
    if (order.arm) was_armed_[offset / 8] |= 1 << offset % 8;
    Write(address, order.arm ? kTrap : Read(original_ + offset));
  }
  if (is_all_open) {
    Protect();
  } else if (open_page) {
    ProtectPage(open_page);
  }
}

void Code::ProtectPage(uintptr_t page) {
  mprotect(At(page), kPage, changed_ && page - hidden_start_ < hidden_size_ ? PROT_EXEC : kReadable);
}

void Code::Protect() {
  // Another's handler would take a read of hidden code for a crash.
  if (!OwnsSignal(SIGSEGV)) hidden_size_ = 0;
  mprotect(At(start_), size_, kReadable);
  mprotect(At(hidden_start_), hidden_size_, PROT_EXEC);
}

bool Code::WasArmed(uintptr_t address) const {
  const uintptr_t offset = address - start_;
  return Holds(address) && was_armed_[offset / 8] & 1 << offset % 8;
}

bool Code::Rearm(uintptr_t address) { return WasArmed(address) && Replace(address, kTrap); }

bool Code::Disarm(uintptr_t address) { return Replace(address, Read(original_ + (address - start_))); }

bool Code::Replace(uintptr_t address, Opcode opcode) {
  uint8_t* page = At(address & -kPage);
  // Changing one page takes new mappings, and the process may have run out of those.
  if (mprotect(page, kPage, kWritable) != 0) return Stop(), false;
  const bool differs = Read(At(address)) != opcode;
  if (differs) Write(address, opcode);
  ProtectPage(address & -kPage);
  return differs;
}

void Code::Reveal(uintptr_t address) {
  uint8_t* page = At(address & -kPage);
  madvise(page, kPage, MADV_DONTNEED);
  if (mprotect(page, kPage, kReadable) != 0) Stop();
}

void Code::Restore() {
  if (!changed_) return;
  changed_ = false;
  // Dropping our copies of the pages brings back the file's.
  madvise(At(start_), size_, MADV_DONTNEED);
  mprotect(At(start_), size_, kReadable);
}

}  // namespace probe::coverage
