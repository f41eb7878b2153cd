// Gives new blocks a known content, so that a result that depends on it can be told.
#include <algorithm>
#include <atomic>
#include <cstring>

#include "memory/heap.h"

namespace probe::heap {
namespace {

// A huge block that the addon never touches must not become resident.
constexpr size_t kMostFilled = size_t{1} << 20;

std::atomic<int> usual{0}, odd{0}, site{kNoSite};

}  // namespace

void SetFill(int pattern, int odd_site, int odd_pattern) {
  usual = pattern;
  site = odd_site;
  odd = odd_pattern;
}

void Fill(void* from, size_t bytes, const Stack* stack) {
  // Others' blocks are cleared, or `Buffer.allocUnsafe` would show the pattern of a block that was freed.
  int pattern = 0;
  if (stack) pattern = SiteOf(*stack) == site && site != kNoSite ? odd : usual;
  memset(from, pattern, std::min(bytes, kMostFilled));
}

}  // namespace probe::heap
