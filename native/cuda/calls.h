// The addon's CUDA calls, as CUPTI reports them.
#pragma once

#include <functional>
#include <mutex>
#include <string_view>

#include "cuda/driver.h"

namespace probe::cuda {

struct Call {
  // Without `_v2`, `_ptsz` and the like.
  const char* name;
  // With them.
  const char* revision;
  // The function that the addon itself called: cudaMalloc for the runtime's cuMemAlloc.
  const char* outermost;
  bool is_outermost;
  // Before the function runs, changes to these take effect. Each pointer or size has a word.
  uintptr_t* arguments;
  // Null before the function has run.
  Status* status;
  // For a launch, the mangled name.
  const char* kernel;
  Context context;
  // Carries a value from before the function to after it.
  uint64_t& note;
};

using Observer = std::function<void(const Call&)>;

// Asked once for each function of the driver and the runtime. Its observer, if any, runs before and after
// each call, holding `lock`. One line at file scope registers it.
struct Interest {
  // The observer that `goes_first` sees the arguments before another has changed them.
  explicit Interest(Observer (*choose)(std::string_view name), bool goes_first = false);
};

// Has a call that CUPTI does not know observed like the others. `run` makes it.
Status ObserveCall(const char* name, uintptr_t* arguments, const std::function<Status()>& run);

// Has CUPTI stop reporting launches, or go on with it.
void MuteLaunches(bool muted);

// Whether this thread is within a call that was reported. Async-signal-safe.
bool IsInCall();

// Whether an export or its work has called CUDA since this was last asked.
bool TakeReached();

// Guards all that the CUDA detectors know.
extern std::recursive_mutex& lock;
using Locked = std::lock_guard<std::recursive_mutex>;

// Whether CUPTI is reporting.
extern bool observing;

inline bool StartsWith(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

inline bool Contains(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

inline bool IsRuntimes(std::string_view name) { return StartsWith(name, "cuda"); }

// The export on whose behalf this thread works, as far as is known.
const char* CurrentEntry();

// A stack for the crash record.
struct Trace {
  uintptr_t returns[24];
  size_t count = 0;

  // From the innermost frame of the target outwards.
  static Trace Here();
};

}  // namespace probe::cuda
