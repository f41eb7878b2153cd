// The memory that a child shares with the supervisor. src/protocol/journal-layout.ts has the whole layout.
#pragma once

#include <cstddef>
#include <cstdint>

namespace probe {

constexpr size_t kHeadWords = 1024;
constexpr size_t kCrashBytes = 60 * 1024;
constexpr size_t kTraceBytes = 64 * 1024;

// The start of the journal, which is all that native code writes.
struct Journal {
  uint32_t crash_length;
  uint32_t trace_length;
  uint32_t finished;
  uint32_t beat;
  uint32_t for_javascript[7];
  uint32_t allowance_ms;
  uint32_t more_for_javascript[kHeadWords - 12];
  char crash[kCrashBytes];
  char trace[kTraceBytes];
};

// Null in a spare child, whose journal is still another's.
extern Journal* journal;

}  // namespace probe
