#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>

#include "memory/leak.h"

namespace probe::leak {
namespace {

// As much as a block is filled, and for the same reason.
constexpr size_t kMostCleared = size_t{1} << 20;

struct Entry {
  Resource resource;
  size_t bytes;
  int site;
  bool handed_over = false, lost = false;
};

// By hidden address. Never destroyed, since other threads may free while the process exits.
auto& entries = *new std::map<uintptr_t, Entry>();
std::mutex lock;

// The ledger allocates, and must not record that.
struct Access {
  heap::Unwatched unwatched;
  std::lock_guard<std::mutex> held{lock};
};

bool IsOpen(uintptr_t hidden) { return fcntl(static_cast<int>(hidden - Hide(nullptr)), F_GETFD) >= 0; }

}  // namespace

void Add(Resource resource, const void* address, size_t bytes, const heap::Stack& stack) {
  const int site = heap::SiteOf(stack);
  const Access access;
  if (site != heap::kNoSite) entries.insert_or_assign(Hide(address), Entry{resource, bytes, site});
}

void Remove(void* address, bool clear) {
  const Access access;
  const auto found = entries.find(Hide(address));
  if (found == entries.end()) return;
  if (clear) memset(address, 0, std::min(found->second.bytes, kMostCleared));
  entries.erase(found);
}

void HandOver(const void* address) {
  const Access access;
  auto found = entries.upper_bound(Hide(address));
  if (found == entries.begin()) return;
  --found;
  if (Hide(address) - found->first <= found->second.bytes) found->second.handed_over = true;
}

void Forget() {
  const Access access;
  entries.clear();
}

void MarkLost(const std::vector<uintptr_t>& controls) {
  const Access access;
  std::vector<Span> spans;
  for (const uintptr_t hidden : controls) spans.push_back({hidden, 0, 0});
  for (const auto& [hidden, entry] : entries) {
    if (entry.resource != Resource::kDescriptor) spans.push_back({hidden, entry.bytes, entry.handed_over});
  }
  std::sort(spans.begin(), spans.end(), [](const Span& a, const Span& b) { return a.hidden < b.hidden; });
  if (!CountPointers(spans)) return;

  size_t nodes_own = SIZE_MAX;
  for (const Span& span : spans) {
    if (!entries.count(span.hidden)) nodes_own = std::min(nodes_own, span.pointers);
  }
  for (const Span& span : spans) {
    const auto found = entries.find(span.hidden);
    if (found == entries.end()) continue;
    found->second.lost = span.pointers <= (found->second.resource == Resource::kReference ? nodes_own : 0);
  }
}

std::vector<Tally> Tallies() {
  const Access access;
  std::map<int, Tally> by_site;
  for (const auto& [hidden, entry] : entries) {
    if (entry.resource == Resource::kDescriptor && !IsOpen(hidden)) continue;
    Tally& tally = by_site.try_emplace(entry.site, Tally{entry.resource, entry.site, 0, 0, 0}).first->second;
    tally.held++;
    tally.lost += entry.lost;
    tally.lost_bytes += entry.lost ? entry.bytes : 0;
  }
  std::vector<Tally> tallies;
  for (const auto& [site, tally] : by_site) tallies.push_back(tally);
  return tallies;
}

}  // namespace probe::leak
