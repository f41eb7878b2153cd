// Gives new blocks a known content, so that a result that depends on it can be told.
#include <algorithm>
#include <atomic>
#include <cstring>

#include "memory/heap.h"

namespace probe::heap {
namespace {

// A huge block that the addon never touches must not become resident.
constexpr size_t kMostFilled = size_t{1} << 20;

std::atomic<int> inside{0}, outside{0}, site{kNoSite};
std::atomic<size_t> sizes[16], size_count{0};

}  // namespace

void SetFill(int pattern, int slack_pattern, int only_site) {
  inside = pattern;
  outside = slack_pattern;
  site = only_site;
  size_count = 0;
}

void Fill(void* block, size_t defined, size_t size, const Stack* stack) {
  // Others' blocks are cleared, or `Buffer.allocUnsafe` would show the pattern of a block that was freed.
  const bool is_chosen = stack && (SiteOf(*stack) == site || site == kNoSite);
  char* const start = static_cast<char*>(block);
  if (defined < size) memset(start + defined, is_chosen ? +inside : 0, std::min(size - defined, kMostFilled));
  memset(start + size, is_chosen ? +outside : 0, kSlack);
  if (!is_chosen || site == kNoSite) return;
  if (const size_t at = size_count++; at < std::size(sizes)) sizes[at] = size;
}

std::set<size_t> FilledSizes() { return {sizes, sizes + std::min(+size_count, std::size(sizes))}; }

}  // namespace probe::heap
