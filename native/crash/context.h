// What the signal handler needs of each processor.
#pragma once

#include <ucontext.h>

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

inline const char* AccessOf(const ucontext_t&) { return "-"; }

inline void ReturnToCaller(ucontext_t& context) {
  constexpr int kLinkRegister = 30;
  InstructionPointer(context) = context.uc_mcontext.regs[kLinkRegister] - 1;
}

#endif

}  // namespace probe
