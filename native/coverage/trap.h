// Each processor's breakpoint.
#pragma once

#include <signal.h>

#include <cstdint>

namespace probe::coverage {

#if defined(__x86_64__)

using Opcode = uint8_t;
// int3, after which the instruction pointer has moved on.
constexpr Opcode kTrap = 0xcc;
constexpr int kTrapCode = SI_KERNEL, kTrapAdvance = 1;
constexpr bool kHidesCode = true;

#else

using Opcode = uint32_t;
// brk, with a number that compilers do not use.
constexpr Opcode kTrap = 0xd4200000 | 0xbf5 << 5;
constexpr int kTrapCode = TRAP_BRKPT, kTrapAdvance = 0;
// A read of execute-only code would look like any other refused access.
constexpr bool kHidesCode = false;

#endif

}  // namespace probe::coverage
