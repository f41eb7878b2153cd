// The code of one loaded binary, and the changes that coverage makes to it. Callers hold a lock.
#pragma once

#include <cstdint>

#include "coverage/coverage.h"
#include "coverage/trap.h"

namespace probe::coverage {

class Code {
 public:
  // False if the code in memory is not what the file holds.
  bool Open(const char* path, uintptr_t bias, const Binary& binary, uint8_t index);

  // Carries out the orders that are new since the last call.
  void Follow(const Plan& plan);

  // Puts back a breakpoint that has been there. False if it still is.
  bool Rearm(uintptr_t address);

  // The rest is async-signal-safe.
  bool Holds(uintptr_t address) const { return address - start_ < size_; }
  bool WasArmed(uintptr_t address) const;
  // False if another thread was first.
  bool Disarm(uintptr_t address);
  // Restores the page and lets it be read.
  void Reveal(uintptr_t address);
  void Restore();

  uint8_t index() const { return index_; }
  uintptr_t bias() const { return bias_; }

 private:
  bool Replace(uintptr_t address, Opcode opcode);
  void Protect();
  void ProtectPage(uintptr_t page);

  uintptr_t bias_, start_, size_, hidden_start_, hidden_size_;
  const uint8_t* original_;
  uint8_t* was_armed_;
  size_t next_order_;
  uint8_t index_;
  bool changed_;
};

}  // namespace probe::coverage
