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

uint64_t serial = 0;
auto& mappings = *new std::map<uintptr_t, std::shared_ptr<Charge>>();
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

void OnAllocate(Kind kind, const Call& call) {
  const size_t zone = with_zones && kind == Kind::kPlain ? kZoneBytes : 0;
  if (!call.status) {
    const double bytes = BytesAskedFor(kind, call.arguments);
    call.note = Fits(bytes) ? static_cast<uint64_t>(bytes) : kRefused;
    if (call.note == kRefused) return Spoil(kind, call.arguments);
    if (bytes > 0) call.arguments[1] += zone;
    return;
  }
  AnswerRefusal(call);
  if (*call.status != 0 || call.note == 0) return;
  const auto* results = reinterpret_cast<uintptr_t* const*>(call.arguments);
  const uintptr_t address = kind == Kind::kRegistered ? call.arguments[0] : *results[0];
  const size_t bytes = kind == Kind::kPitched ? *results[1] * call.arguments[3] : call.note;
  const bool on_device = kind == Kind::kPlain || kind == Kind::kDevice || kind == Kind::kPitched;
  blocks.erase(address);
  const Block block{bytes,         zone,           on_device,
                    call.context,  call.outermost, CurrentEntry(),
                    Trace::Here(), serial++,       std::make_shared<Charge>(bytes)};
  auto& added = *blocks.emplace(address, block).first;
  added.second.has_address = kind != Kind::kOpaque && !IsArray(kind);
  if (zone) ArmZone(added);
}

void OnRelease(const Call& call) {
  if (!blocks.count(call.arguments[0])) return;
  // Its red zone is about to go. An asynchronous free must not wait, and its block has none.
  if (!call.status && blocks.at(call.arguments[0]).zone) WaitForDevice();
  // Once the driver has it back, another thread may be given the address.
  if (!call.status) call.note = blocks.at(call.arguments[0]).serial;
  const auto block = blocks.find(call.arguments[0]);
  if (call.status && *call.status == 0 && block->second.serial == call.note &&
      --block->second.references == 0)
    blocks.erase(block);
}

void OnMap(const Call& call) {
  const auto block = call.status && *call.status == 0 ? blocks.find(call.arguments[3]) : blocks.end();
  if (block != blocks.end()) mappings[call.arguments[0]] = block->second.charge;
}

void OnUnmap(const Call& call) {
  const uintptr_t start = call.arguments[0], end = start + call.arguments[1];
  if (call.status && *call.status == 0 && end >= start)
    mappings.erase(mappings.lower_bound(start), mappings.lower_bound(end));
}

void OnRetain(const Call& call) {
  auto mapping = mappings.upper_bound(call.arguments[1]);
  if (!call.status || *call.status != 0 || mapping == mappings.begin()) return;
  const Block anew{
      0, 0, false, call.context, call.outermost, CurrentEntry(), {}, serial++, (--mapping)->second};
  const auto [block, is_new] = blocks.emplace(*reinterpret_cast<uintptr_t*>(call.arguments[0]), anew);
  if (!is_new) block->second.references++;
}

Observer Choose(std::string_view name) {
  if (name == "cuMemMap") return OnMap;
  if (name == "cuMemUnmap") return OnUnmap;
  if (name == "cuMemRetainAllocationHandle") return OnRetain;
  for (const auto& allocator : kAllocators) {
    if (name == allocator.first)
      return [kind = allocator.second](const Call& call) { OnAllocate(kind, call); };
  }
  return std::count(std::begin(kReleasers), std::end(kReleasers), name) ? OnRelease : Observer{};
}

// cudaLimit(bytes, redZones)
void Limit(const Napi::CallbackInfo& info) {
  SetLimit(info[0].ToNumber().Int64Value());
  with_zones = info[1].ToBoolean();
}

Napi::Value Count(Napi::Env env, uint64_t since) {
  const auto is_kept = [&](const auto& each) { return each.second.serial >= since && !each.second.handed; };
  auto counts = Napi::Object::New(env);
  counts.Set("serial", static_cast<double>(serial));
  counts.Set("refusals", static_cast<double>(Refusals()));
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
  const size_t extent = block->second.has_address ? block->second.bytes + block->second.zone : 1;
  return address - block->first < extent ? &*block : nullptr;
}

void RecordBlock(const Block& block) {
  record::Fact("cudaBytes", static_cast<int64_t>(block.bytes));
  record::Fact("cudaAllocator", block.function);
  record::Fact("cudaAllocatedBy", block.entry);
  record::Stack("allocated", block.trace.returns, block.trace.count);
}

bool BlocksClog() { return blocks.size() > kMostBlocks || IsCrowded(); }

void ForgetBlocksOf(const std::function<bool(Context)>& has_ended) {
  for (auto block = blocks.begin(); block != blocks.end();)
    block = has_ended(block->second.context) ? blocks.erase(block) : std::next(block);
}

}  // namespace probe::cuda
