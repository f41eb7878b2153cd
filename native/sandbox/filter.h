// Turns a table of rules into a seccomp filter.
#pragma once

#include <cstdint>

#include "sandbox/layers.h"

namespace probe::sandbox {

// Holds when the argument's low 32 bits, masked, equal one of the values. The kernel ignores the high
// bits of every argument that is tested this way.
struct Test {
  unsigned argument;
  std::vector<uint32_t> values;
  uint32_t mask = UINT32_MAX;
};

// Holds when all of its tests do.
using Case = std::vector<Test>;

// Allows the system calls in any of the cases; otherwise they fail with `error`.
struct Rule {
  std::vector<long> syscalls;
  std::vector<Case> cases;
  int error = EPERM;
};

using Rules = std::vector<Rule>;

inline Rule Always(std::vector<long> syscalls) { return {std::move(syscalls), {Case{}}}; }
inline Rule Never(std::vector<long> syscalls, int error = EPERM) { return {std::move(syscalls), {}, error}; }
inline Rule When(std::vector<long> syscalls, Test test) { return {std::move(syscalls), {Case{test}}}; }

enum class Unlisted { kRefuse, kAllow };
enum class Threads { kThis, kAll };

// Of two rules for one system call, the later counts. Calls through a foreign ABI are always refused.
Failure InstallFilter(const Rules& rules, Unlisted unlisted, Threads threads);

}  // namespace probe::sandbox
