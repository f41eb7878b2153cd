#include <algorithm>
#include <mutex>

#include "memory/heap.h"
#include "napi/natives.h"

namespace probe::heap {
namespace {

constexpr int kMostSites = 2048;

// Apart from the sites, so that a search stays in the cache.
uintptr_t hashes[kMostSites];
Site sites[kMostSites];
int count = 0;
std::mutex lock;

}  // namespace

int SiteOf(const Stack& stack) {
  uintptr_t hash = 0;
  for (size_t index = 0; index < stack.count; index++)
    hash = (hash ^ stack.returns[index]) * 0x9e3779b97f4a7c15;
  const std::lock_guard held(lock);
  const int site = std::find(hashes, hashes + count, hash) - hashes;
  if (site < count) return site;
  if (count == kMostSites) return kNoSite;
  hashes[count] = hash;
  sites[count] = {stack, RunningNative() ? RunningNative() : LastNative()};
  return count++;
}

const Site& SiteAt(int site) { return sites[site]; }

int SiteCount() {
  const std::lock_guard held(lock);
  return count;
}

void ForgetSites() {
  const std::lock_guard held(lock);
  count = 0;
}

}  // namespace probe::heap
