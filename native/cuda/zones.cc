// Reading a zone takes longer than a small kernel, so not every zone is read after every kernel. A round ends
// with each check, and a kernel is blamed only for a zone that was known to be intact in its round.
#include "cuda/zones.h"

#include <algorithm>
#include <vector>

#include "crash/crash.h"
#include "crash/record.h"
#include "cuda/captures.h"
#include "cuda/kernels.h"

namespace probe::cuda {
namespace {

constexpr unsigned char kPattern = 0xfb;
// A block is read in each of its first rounds, and for longer in a young process, such as one that confirms.
constexpr uint64_t kYoungRounds = 16, kEagerRounds = 256;
constexpr size_t kMostWatched = 32;
// Once in so many rounds one older block is read. If it is broken, it is watched from then on.
constexpr uint64_t kPatrolRounds = 32;

struct Watched {
  uintptr_t address;
  uint64_t until;
};

std::vector<Watched>& watched = *new std::vector<Watched>();
uint64_t this_round = 1;
uintptr_t patrolled = 0;

void Watch(uintptr_t address, uint64_t until) {
  const auto is_over = [&](Watched each) { return each.address == address || !blocks.count(each.address); };
  watched.erase(std::remove_if(watched.begin(), watched.end(), is_over), watched.end());
  const auto ends_sooner = [](Watched one, Watched other) { return one.until < other.until; };
  if (watched.size() == kMostWatched)
    watched.erase(std::min_element(watched.begin(), watched.end(), ends_sooner));
  watched.push_back({address, until});
}

void Paint(Blocks::value_type& block) {
  const OwnCalls own(block.second.context);
  const bool painted = driver.fill(block.first + block.second.bytes, kPattern, kZoneBytes) == 0;
  block.second.intact_in = painted ? this_round : 0;
}

// False if the zone was broken in an earlier round.
bool Check(Blocks::value_type& entry) {
  auto& [address, block] = entry;
  unsigned char zone[kZoneBytes];
  const OwnCalls own(block.context);
  if (!block.zone || driver.download(zone, address + block.bytes, sizeof zone) != 0) return true;
  const size_t intact = std::find_if(zone, std::end(zone), [](auto byte) { return byte != kPattern; }) - zone;
  if (intact < sizeof zone && block.intact_in == this_round) {
    BeginFault("overrun");
    record::Fact("cudaOffset", static_cast<int64_t>(block.bytes + intact));
    RecordBlock(block);
    EndVerdict();
  }
  if (intact < sizeof zone) Paint(entry);
  block.intact_in = this_round + 1;
  return intact == sizeof zone;
}

void Patrol() {
  auto block = blocks.upper_bound(patrolled);
  if (block == blocks.end()) block = blocks.begin();
  if (block == blocks.end()) return;
  patrolled = block->first;
  if (!Check(*block)) Watch(patrolled, UINT64_MAX);
}

// A copy or fill that would end in a zone is made to end past it, so that the driver refuses it as it would
// have.
Observer Lengthen(int count_word, size_t width, int pointers) {
  return [=](const Call& call) {
    for (int word = 0; word < pointers && !call.status; word++) {
      const auto* block = BlockAt(call.arguments[word]);
      uintptr_t& count = call.arguments[count_word];
      if (!block || !block->second.zone || count == 0 || count > block->second.bytes + kZoneBytes) continue;
      if (call.arguments[word] + count * width > block->first + block->second.bytes) count += kZoneBytes;
    }
  };
}

void HideInRange(const Call& call) {
  const auto* block = call.status && *call.status == 0 ? BlockAt(call.arguments[2]) : nullptr;
  if (block && block->second.zone && call.arguments[1])
    *reinterpret_cast<size_t*>(call.arguments[1]) = block->second.bytes;
}

void HideInAttribute(const Call& call) {
  constexpr uint32_t kRangeSize = 12;
  const auto* block = call.status && *call.status == 0 ? BlockAt(call.arguments[2]) : nullptr;
  if (block && block->second.zone && static_cast<uint32_t>(call.arguments[1]) == kRangeSize)
    *reinterpret_cast<size_t*>(call.arguments[0]) = block->second.bytes;
}

Observer Choose(std::string_view name) {
  if (name == "cuMemGetAddressRange") return HideInRange;
  if (name == "cuPointerGetAttribute") return HideInAttribute;
  if (!StartsWith(name, "cuMemcpy") && !StartsWith(name, "cuMemset")) return {};
  name = name.substr(0, name.find("Async"));
  for (const char* copy : {"cuMemcpy", "cuMemcpyHtoD", "cuMemcpyDtoH", "cuMemcpyDtoD"}) {
    if (name == copy) return Lengthen(2, 1, 2);
  }
  for (const auto& [fill, width] : {std::pair{"cuMemsetD8", 1}, {"cuMemsetD16", 2}, {"cuMemsetD32", 4}}) {
    if (name == fill) return Lengthen(2, width, 1);
  }
  // What the others write is not worked out, so no kernel is blamed for it.
  return [](const Call&) { this_round += 2; };
}

const Interest interest(Choose);

}  // namespace

void ArmZone(Blocks::value_type& block) {
  if (IsCapturing()) return;
  Paint(block);
  Watch(block.first, std::max(this_round + kYoungRounds, kEagerRounds));
}

void CheckZones(bool blame) {
  if (blame) {
    for (const auto [address, until] : watched) {
      if (const auto block = blocks.find(address); block != blocks.end() && this_round < until) Check(*block);
    }
    if (this_round % kPatrolRounds == 0) Patrol();
  }
  this_round++;
}

}  // namespace probe::cuda
