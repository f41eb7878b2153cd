// Besides blocks, memory is held by pools, by graphs, and for the stacks and the heap of kernels.
#include "cuda/limit.h"

#include <map>
#include <set>

#include "cuda/captures.h"

namespace probe::cuda {
namespace {

size_t cap = SIZE_MAX, total = 0;
uint64_t refusals = 0;

auto& pools = *new std::set<uintptr_t>();
bool has_graph_memory = false;
// The allocations in each graph, which a launch will make all at once.
auto& graph_nodes = *new std::multimap<uintptr_t, Charge>();
auto& context_limits = *new std::map<std::pair<Context, int>, Charge>();

// What pools and graphs keep for later allocations, or for those that are no block.
double Reserved() {
  constexpr int kPoolReserved = 5, kPoolUsed = 7, kGraphsReserved = 2;
  static double bytes = 0;
  // Asking would spoil a capture, so the last answer stands.
  if (IsCapturing()) return bytes;
  const OwnCalls own;
  bytes = 0;
  for (const uintptr_t pool : pools) {
    uint64_t reserved = 0, used = 0;
    driver.pool_attribute(pool, kPoolReserved, &reserved);
    driver.pool_attribute(pool, kPoolUsed, &used);
    if (reserved > used) bytes += reserved - used;
  }
  uint64_t of_graphs = 0;
  if (has_graph_memory && driver.graph_memory) driver.graph_memory(0, kGraphsReserved, &of_graphs);
  return bytes += of_graphs;
}

void Trim() {
  const OwnCalls own;
  // A pool keeps a block until the stream has come to its release. The check after the call judges an error.
  driver.synchronize();
  for (const uintptr_t pool : pools) driver.trim_pool(pool, 0);
  if (has_graph_memory && driver.trim_graphs) driver.trim_graphs(0);
}

void OnPoolAllocation(const Call& call) {
  if (!call.status || *call.status != 0) return;
  has_graph_memory |= IsCapturing();
  if (IsCapturing()) return;
  const OwnCalls own;
  uintptr_t pool = 0;
  if (Contains(call.name, "FromPool"))
    pool = call.arguments[2];
  else
    driver.device_pool(&pool, 0);
  if (pool) pools.insert(pool);
}

void OnGraphNode(const Call& call) {
  // In words of CUDA_MEM_ALLOC_NODE_PARAMS, which CUgraphNodeParams holds after a type and some padding.
  constexpr int kSizeWord = 13, kHeadWords = 2, kAllocationType = 10;
  const bool is_general = call.name == std::string_view("cuGraphAddNode");
  uintptr_t& argument = call.arguments[is_general && Contains(call.revision, "_v") ? 5 : 4];
  if (!call.status) {
    const auto* words = reinterpret_cast<const size_t*>(argument);
    const bool allocates = words && (!is_general || static_cast<int>(words[0]) == kAllocationType);
    const size_t bytes = allocates ? words[kSizeWord + (is_general ? kHeadWords : 0)] : 0;
    call.note = !allocates || Fits(bytes) ? bytes : kRefused;
    if (call.note == kRefused) argument = 0;
    return;
  }
  AnswerRefusal(call);
  if (*call.status != 0 || call.note == 0) return;
  graph_nodes.emplace(call.arguments[1], call.note);
  has_graph_memory = true;
}

void OnContextLimit(const Call& call) {
  constexpr int kStack = 0, kHeap = 2, kProcessors = 16, kThreadsOfProcessor = 39, kNoLimit = -1;
  auto& limit = *reinterpret_cast<int*>(call.arguments);
  if (call.status) {
    AnswerRefusal(call);
    if (*call.status != 0) return;
    context_limits.erase({call.context, limit});
    context_limits.emplace(std::pair(call.context, limit), call.note);
    return;
  }
  double bytes = limit >= kStack && limit <= kHeap ? call.arguments[1] : 0;
  // Each thread that the card can hold gets a stack.
  for (const int attribute : {kProcessors, kThreadsOfProcessor}) {
    const OwnCalls own;
    int count = 1;
    if (limit == kStack) driver.device_attribute(&count, attribute, 0);
    bytes *= count;
  }
  call.note = bytes == 0 || Fits(bytes) ? static_cast<uint64_t>(bytes) : kRefused;
  if (call.note == kRefused) limit = kNoLimit;
}

Observer Choose(std::string_view name) {
  if (name == "cuMemAllocAsync" || name == "cuMemAllocFromPoolAsync") return OnPoolAllocation;
  if (name == "cuGraphAddMemAllocNode" || name == "cuGraphAddNode") return OnGraphNode;
  if (name == "cuCtxSetLimit") return OnContextLimit;
  if (name != "cuMemPoolDestroy" && name != "cuGraphDestroy") return {};
  return [](const Call& call) {
    if (!call.status || *call.status != 0) return;
    pools.erase(call.arguments[0]);
    graph_nodes.erase(call.arguments[0]);
  };
}

const Interest interest(Choose);

}  // namespace

Charge::Charge(size_t bytes) : bytes_(bytes) { total += bytes; }
Charge::~Charge() { total -= bytes_; }

void SetLimit(size_t bytes) { cap = bytes; }

bool Fits(double bytes) {
  if (total + bytes > cap) return false;
  if (total + bytes + Reserved() <= cap) return true;
  if (!IsCapturing()) Trim();
  return total + bytes + Reserved() <= cap;
}

void AnswerRefusal(const Call& call) {
  if (call.note != kRefused) return;
  refusals++;
  *call.status = kOutOfMemory;
}

uint64_t Refusals() { return refusals; }

bool IsCrowded() { return refusals > 0 && total > cap / 2; }

}  // namespace probe::cuda
