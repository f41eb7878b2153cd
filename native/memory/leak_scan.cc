// A conservative search for pointers: any eight bytes that could be one count, aligned or not. Memory is read
// through /proc, since another thread may unmap it meanwhile.
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <cstring>

#include "memory/leak.h"

namespace probe::leak {
namespace {

constexpr size_t kBatchPages = 512;
constexpr size_t kLargestMapping = size_t{64} << 30;
// Some libraries keep a tag in the bits above.
constexpr uintptr_t kAddressBits = (uintptr_t{1} << 48) - 1;
constexpr uint64_t kPresentOrSwapped = uint64_t{3} << 62;

class Scan {
 public:
  explicit Scan(std::vector<Span>& spans) : spans_(spans), children_(spans.size()) {}

  ~Scan() {
    close(memory_);
    close(page_map_);
    munmap(copy_, kBatchPages * page_);
  }

  bool Mapping(uintptr_t start, uintptr_t end) {
    if (start == reinterpret_cast<uintptr_t>(copy_)) return true;
    if (memory_ < 0 || copy_ == MAP_FAILED || end - start > kLargestMapping) return false;
    uint64_t flags[kBatchPages];
    for (; start < end; start += kBatchPages * page_) {
      const size_t count = std::min(kBatchPages, (end - start) / page_);
      const ssize_t bytes = count * sizeof *flags;
      if (pread(page_map_, flags, bytes, start / page_ * sizeof *flags) != bytes) return false;
      for (size_t first = 0, last; first < count; first = last + 1) {
        for (last = first; last < count && (flags[last] & kPresentOrSwapped);) last++;
        if (last > first) Pages(start + first * page_, (last - first) * page_);
      }
    }
    return true;
  }

  void Propagate() {
    std::vector<size_t> reached;
    for (size_t index = 0; index < spans_.size(); index++) {
      if (spans_[index].pointers) reached.push_back(index);
    }
    while (!reached.empty()) {
      const size_t parent = reached.back();
      reached.pop_back();
      for (const size_t child : children_[parent]) {
        if (spans_[child].pointers++ == 0) reached.push_back(child);
      }
    }
    for (size_t parent = 0; parent < spans_.size(); parent++) {
      if (spans_[parent].pointers) continue;
      for (const size_t child : children_[parent])
        spans_[child].is_in_lost |= spans_[child].site != spans_[parent].site;
    }
  }

 private:
  // `slack` is 1 to count the address just past a span as in it. Gives the number of spans for none.
  size_t SpanAt(uintptr_t address, size_t slack) const {
    const uintptr_t hidden = Hide(reinterpret_cast<void*>(address));
    if (hidden < spans_.front().hidden || hidden > spans_.back().hidden + spans_.back().bytes)
      return spans_.size();
    const auto span =
        std::upper_bound(spans_.begin(), spans_.end(), hidden,
                         [](uintptr_t value, const Span& span) { return value < span.hidden; }) -
        1;
    return hidden - span->hidden < span->bytes + slack ? span - spans_.begin() : spans_.size();
  }

  void Pages(uintptr_t start, size_t bytes) {
    const ssize_t read = pread(memory_, copy_, bytes, start);
    const uintptr_t first = spans_.front().hidden,
                    extent = spans_.back().hidden + spans_.back().bytes - first;
    for (ssize_t at = 0; at + ssize_t{sizeof(uintptr_t)} <= read; at++) {
      uintptr_t address;
      memcpy(&address, copy_ + at, sizeof address);
      address &= kAddressBits;
      if (Hide(reinterpret_cast<void*>(address)) - first > extent) continue;
      const size_t target = SpanAt(address, 1);
      if (target == spans_.size()) continue;
      const size_t holder = SpanAt(start + at, 0);
      if (holder == spans_.size()) {
        spans_[target].pointers++;
      } else if (!spans_[holder].owns_only_older || spans_[target].serial < spans_[holder].serial) {
        children_[holder].push_back(target);
      }
    }
  }

  std::vector<Span>& spans_;
  std::vector<std::vector<size_t>> children_;
  const size_t page_ = getpagesize();
  const int memory_ = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
  const int page_map_ = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
  // Shared, so that it is a mapping of its own, which the search can pass over.
  char* const copy_ = static_cast<char*>(
      mmap(nullptr, kBatchPages* page_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
};

}  // namespace

bool CountPointers(std::vector<Span>& spans) {
  FILE* maps = spans.empty() ? nullptr : std::fopen("/proc/self/maps", "re");
  if (!maps) return false;
  Scan scan(spans);
  bool complete = true;
  char access[5], name[16];
  for (char line[PATH_MAX + 128]; complete && std::fgets(line, sizeof line, maps);) {
    unsigned long start, end;
    *name = 0;
    if (std::sscanf(line, "%lx-%lx %4s %*s %*s %*s %15s", &start, &end, access, name) < 3) continue;
    // The kernel gives this name to shared memory that has no file.
    const bool is_anonymous = !*name || !strcmp(name, "/dev/zero");
    if ((access[1] == 'w' && access[3] == 'p') || (is_anonymous && access[0] == 'r'))
      complete = scan.Mapping(start, end);
  }
  std::fclose(maps);
  scan.Propagate();
  return complete;
}

}  // namespace probe::leak
