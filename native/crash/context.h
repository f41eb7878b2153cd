// What the signal handler needs of each processor.
#pragma once

#include <ucontext.h>

#include <cstddef>
#include <cstdint>

namespace probe {

// A register is signed on one processor and `long long` on the other.
using Register [[gnu::may_alias]] = uintptr_t;

#if defined(__x86_64__)

inline Register& InstructionPointer(ucontext_t& context) {
  return reinterpret_cast<Register&>(context.uc_mcontext.gregs[REG_RIP]);
}

inline uintptr_t StackPointer(const ucontext_t& context) { return context.uc_mcontext.gregs[REG_RSP]; }

inline const char* AccessOf(const ucontext_t& context) {
  constexpr int kPageFault = 14, kWrite = 2;
  if (context.uc_mcontext.gregs[REG_TRAPNO] != kPageFault) return "-";
  return context.uc_mcontext.gregs[REG_ERR] & kWrite ? "write" : "read";
}

// After a call through a bad pointer the unwinder finds no code. The caller's place is still known.
inline void ReturnToCaller(ucontext_t& context) {
  InstructionPointer(context) = *reinterpret_cast<const uintptr_t*>(StackPointer(context)) - 1;
  context.uc_mcontext.gregs[REG_RSP] += sizeof(uintptr_t);
}

#else

inline Register& InstructionPointer(ucontext_t& context) {
  return reinterpret_cast<Register&>(context.uc_mcontext.pc);
}

inline uintptr_t StackPointer(const ucontext_t& context) { return context.uc_mcontext.sp; }

// The kernel puts the fault's syndrome in one of the records that follow the registers.
inline const char* AccessOf(const ucontext_t& context) {
  struct [[gnu::may_alias]] Record {
    uint32_t magic, size;
    uint64_t syndrome;
  };
  constexpr uint32_t kSyndromeRecord = 0x45535201, kDataAbort = 0x24, kWrite = 1 << 6;
  const unsigned char* records = context.uc_mcontext.__reserved;
  for (size_t at = 0; at + sizeof(Record) <= sizeof context.uc_mcontext.__reserved;) {
    const auto& record = *reinterpret_cast<const Record*>(records + at);
    if (record.magic == kSyndromeRecord && (record.syndrome >> 26 & 0x3f) == kDataAbort)
      return record.syndrome & kWrite ? "write" : "read";
    if (record.size == 0) break;
    at += record.size;
  }
  return "-";
}

inline void ReturnToCaller(ucontext_t& context) {
  constexpr int kLinkRegister = 30;
  InstructionPointer(context) = context.uc_mcontext.regs[kLinkRegister] - 1;
}

#endif

}  // namespace probe
