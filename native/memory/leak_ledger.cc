#include <fcntl.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <set>

#include "memory/leak.h"

namespace probe::leak {
namespace {

// As much as a block is filled, and for the same reason.
constexpr size_t kMostCleared = size_t{1} << 20;

struct Entry {
  Resource resource;
  size_t bytes;
  int site;
  uint64_t serial = 0;
  bool handed_over = false, lost = false, lost_with_others = false;
  // Of a reference: the site of each hold, and whether it is weak without them.
  std::vector<int> holds = {};
  bool was_weak = false;
};

// By hidden address. Never destroyed, since other threads may free while the process exits.
auto& entries = *new std::map<uintptr_t, Entry>();
auto& makers_of_work = *new std::set<const char*>();
uint64_t entries_added = 0;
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
  if (site == heap::kNoSite) return;
  if (resource == Resource::kWork) makers_of_work.insert(heap::SiteAt(site).native);
  if (resource == Resource::kHold) {
    const auto [found, is_new] =
        entries.try_emplace(Hide(address), Entry{Resource::kReference, 0, site, ++entries_added});
    found->second.was_weak |= is_new;
    found->second.holds.push_back(site);
  } else {
    entries.insert_or_assign(Hide(address), Entry{resource, bytes, site, ++entries_added});
  }
}

void Release(void* reference, uint32_t count) {
  const Access access;
  const auto found = entries.find(Hide(reference));
  if (found == entries.end()) return;
  Entry& entry = found->second;
  if (!entry.holds.empty()) entry.holds.pop_back();
  if (entry.was_weak && count == 0) entries.erase(found);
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

bool HasMadeWork(const char* native) {
  const Access access;
  return native && makers_of_work.count(native);
}

void Forget() {
  const Access access;
  makers_of_work.clear();
  entries.clear();
}

void MarkLost(const std::vector<uintptr_t>& controls) {
  const Access access;
  std::vector<Span> spans;
  for (const uintptr_t hidden : controls) spans.push_back({hidden, 0, 0, heap::kNoSite});
  for (const auto& [hidden, entry] : entries) {
    if (entry.resource != Resource::kDescriptor && entry.resource != Resource::kThread)
      spans.push_back({hidden, entry.bytes, entry.handed_over, entry.site, entry.serial,
                       entry.resource == Resource::kWork});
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
    Entry& entry = found->second;
    entry.lost = span.pointers <= (entry.resource == Resource::kReference ? nodes_own : 0);
    entry.lost_with_others = entry.lost && span.is_in_lost;
  }
}

std::vector<Tally> Tallies() {
  const Access access;
  std::map<std::pair<int, Resource>, Tally> by_site;
  const auto tally_of = [&](Resource resource, int site) -> Tally& {
    return by_site.try_emplace({site, resource}, Tally{resource, site, 0, 0, 0, 0, 0}).first->second;
  };
  for (const auto& [hidden, entry] : entries) {
    if (entry.resource == Resource::kDescriptor && !IsOpen(hidden)) continue;
    Tally& tally = tally_of(entry.resource, entry.site);
    tally.held++;
    tally.held_bytes += entry.bytes;
    tally.lost += entry.lost;
    tally.lost_bytes += entry.lost ? entry.bytes : 0;
    tally.lost_with_others += entry.lost_with_others;
    const auto& holds = entry.holds;
    if (holds.size() > 1 && holds.back() == holds[holds.size() - 2])
      tally_of(Resource::kHold, holds.back()).held++;
  }
  std::vector<Tally> tallies;
  for (const auto& [site, tally] : by_site) tallies.push_back(tally);
  return tallies;
}

}  // namespace probe::leak
