// Counts allocations, refuses those past the cap, and makes room for red zones.
#include "cuda/blocks.h"

#include <algorithm>

#include "crash/record.h"
#include "cuda/kernels.h"
#include "cuda/zones.h"
#include "probe.h"

namespace probe::cuda {

Blocks& blocks = *new Blocks();

namespace {

constexpr size_t kMostBlocks = 4096;
// No machine has this much.
constexpr size_t kImpossible = size_t{1} << 60;
constexpr uint64_t kRefused = UINT64_MAX;

size_t cap = SIZE_MAX, total = 0;
uint64_t serial = 0, refusals = 0;
bool with_zones = false;

enum class Kind { kPlain, kDevice, kPitched, kManaged, kHost, kRegistered, kOpaque, kArray, kArray3D };

constexpr std::pair<std::string_view, Kind> kAllocators[] = {
    {"cuMemAlloc", Kind::kPlain},          {"cuMemAllocAsync", Kind::kDevice},
    {"cuMemAllocPitch", Kind::kPitched},   {"cuMemAllocFromPoolAsync", Kind::kDevice},
    {"cuMemAllocManaged", Kind::kManaged}, {"cuMemAllocHost", Kind::kHost},
    {"cuMemHostAlloc", Kind::kHost},       {"cuMemHostRegister", Kind::kRegistered},
    {"cuMemCreate", Kind::kOpaque},        {"cuArrayCreate", Kind::kArray},
    {"cuArray3DCreate", Kind::kArray3D},   {"cuMipmappedArrayCreate", Kind::kArray3D},
};
constexpr std::string_view kReleasers[] = {
    "cuMemFree",      "cuMemFreeAsync",      "cuMemFreeHost",          "cuMemRelease",
    "cuArrayDestroy", "cuMemHostUnregister", "cuMipmappedArrayDestroy"};

bool IsArray(Kind kind) { return kind == Kind::kArray || kind == Kind::kArray3D; }

// As a double, which cannot overflow.
double BytesAskedFor(Kind kind, const uintptr_t* arguments) {
  if (kind == Kind::kPitched) return 1.0 * arguments[2] * arguments[3];
  if (!IsArray(kind)) return arguments[1];
  const auto* extent = reinterpret_cast<const size_t*>(arguments[1]);
  if (!extent) return 0;
  const int dimensions = kind == Kind::kArray ? 2 : 3;
  const auto* format_and_channels = reinterpret_cast<const uint32_t*>(extent + dimensions);
  // Formats 1 and 8 have one byte in a channel; 2, 9 and 16 have two; none has over four.
  const uint32_t format = format_and_channels[0];
  double bytes = format == 1 || format == 8 ? 1 : format == 2 || format == 9 || format == 16 ? 2 : 4;
  for (int axis = 0; axis < dimensions; axis++) bytes *= std::max<size_t>(extent[axis], 1);
  return bytes * format_and_channels[1];
}

// CUPTI cannot skip a call, so its arguments are made such that the driver refuses it.
void Spoil(Kind kind, uintptr_t* arguments) {
  static const size_t kEmptyExtent[8] = {};
  if (IsArray(kind)) {
    arguments[1] = reinterpret_cast<uintptr_t>(kEmptyExtent);
  } else {
    // The driver may grant managed memory that the card does not have.
    arguments[kind == Kind::kPitched ? 2 : 1] = kind == Kind::kManaged ? 0 : kImpossible;
  }
}

Blocks::iterator Forget(Blocks::iterator block) {
  total -= block->second.bytes;
  return blocks.erase(block);
}

void OnAllocate(Kind kind, const Call& call) {
  const size_t zone = with_zones && kind == Kind::kPlain ? kZoneBytes : 0;
  if (!call.status) {
    const double bytes = BytesAskedFor(kind, call.arguments);
    call.note = total + bytes > cap ? kRefused : static_cast<uint64_t>(bytes);
    if (call.note == kRefused) return Spoil(kind, call.arguments);
    if (bytes > 0) call.arguments[1] += zone;
    return;
  }
  if (call.note == kRefused) {
    refusals++;
    *call.status = kOutOfMemory;
  }
  if (*call.status != 0 || call.note == 0) return;
  const auto* results = reinterpret_cast<uintptr_t* const*>(call.arguments);
  const uintptr_t address = kind == Kind::kRegistered ? call.arguments[0] : *results[0];
  const size_t bytes = kind == Kind::kPitched ? *results[1] * call.arguments[3] : call.note;
  const bool on_device = kind == Kind::kPlain || kind == Kind::kDevice || kind == Kind::kPitched;
  if (const auto stale = blocks.find(address); stale != blocks.end()) Forget(stale);
  total += bytes;
  const Block block{bytes,          zone,           on_device,     call.context,
                    call.outermost, CurrentEntry(), Trace::Here(), serial++};
  if (auto& added = *blocks.emplace(address, block).first; zone) ArmZone(added);
}

void OnRelease(const Call& call) {
  if (!blocks.count(call.arguments[0])) return;
  // Its red zone is about to go. An asynchronous free must not wait, and its block has none.
  if (!call.status && blocks.at(call.arguments[0]).zone) WaitForDevice();
  // Once the driver has it back, another thread may be given the address.
  if (!call.status) call.note = blocks.at(call.arguments[0]).serial;
  const auto block = blocks.find(call.arguments[0]);
  if (call.status && *call.status == 0 && block->second.serial == call.note) Forget(block);
}

Observer Choose(std::string_view name) {
  for (const auto& allocator : kAllocators) {
    if (name == allocator.first)
      return [kind = allocator.second](const Call& call) { OnAllocate(kind, call); };
  }
  return std::count(std::begin(kReleasers), std::end(kReleasers), name) ? OnRelease : Observer{};
}

// cudaLimit(bytes, redZones)
void Limit(const Napi::CallbackInfo& info) {
  cap = info[0].ToNumber().Int64Value();
  with_zones = info[1].ToBoolean();
}

Napi::Value Count(Napi::Env env, uint64_t since) {
  const auto is_kept = [&](const auto& each) { return each.second.serial >= since && !each.second.handed; };
  auto counts = Napi::Object::New(env);
  counts.Set("serial", static_cast<double>(serial));
  counts.Set("refusals", static_cast<double>(refusals));
  counts.Set("kept", static_cast<double>(std::count_if(blocks.begin(), blocks.end(), is_kept)));
  return counts;
}

// cudaBlocks(since): { serial, refusals, kept }. `kept` counts the live blocks from that serial number on
// whose addresses JavaScript has not seen.
Napi::Value CountBlocks(const Napi::CallbackInfo& info) {
  const Locked locked(lock);
  return Count(info.Env(), info[0].ToNumber().Int64Value());
}

const Interest interest(Choose);

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("cudaLimit", Napi::Function::New<Limit>(env));
  exports.Set("cudaBlocks", Napi::Function::New<CountBlocks>(env));
}

const Part part(Export);

}  // namespace

Blocks::value_type* BlockAt(uintptr_t address) {
  auto block = blocks.upper_bound(address);
  if (block == blocks.begin()) return nullptr;
  --block;
  return address - block->first < block->second.bytes + block->second.zone ? &*block : nullptr;
}

void RecordBlock(const Block& block) {
  record::Fact("cudaBytes", static_cast<int64_t>(block.bytes));
  record::Fact("cudaAllocator", block.function);
  record::Fact("cudaAllocatedBy", block.entry);
  record::Stack("allocated", block.trace.returns, block.trace.count);
}

bool BlocksClog() { return blocks.size() > kMostBlocks || (refusals > 0 && total > cap / 2); }

void ForgetBlocksOf(Context context) {
  for (auto block = blocks.begin(); block != blocks.end();)
    block = block->second.context == context ? Forget(block) : std::next(block);
}

}  // namespace probe::cuda
