// CUDA checks the extent of device memory, and cannot know that of a JavaScript buffer. The binding does know
// it.
#include <algorithm>

#include "crash/crash.h"
#include "crash/record.h"
#include "cuda/blocks.h"
#include "napi/given.h"

namespace probe::cuda {
namespace {

size_t RoomInBlock(uintptr_t address) {
  const auto* block = BlockAt(address);
  const uintptr_t end = block ? block->first + block->second.bytes : 0;
  return end > address ? end - address : 0;
}

// Ends the process if the address lies in a buffer that the export was given, and `count` bytes do not.
void CheckBuffer(const Call& call, uintptr_t address, size_t count, const char* access) {
  const given::Value* buffer = given::FindBytes(address);
  if (!buffer) return;
  // The buffer may be a view of pinned memory.
  const size_t room = std::max(buffer->number + buffer->length - address, RoomInBlock(address));
  if (count <= room) return;
  BeginVerdict("cuda");
  record::Fact("cudaFault", "short-buffer");
  record::Fact("cudaEntry", CurrentEntry());
  record::Fact("cudaFunction", call.outermost);
  record::Fact("cudaAccess", access);
  record::Fact("cudaBytes", static_cast<int64_t>(count));
  record::Fact("cudaRoom", static_cast<int64_t>(room));
  EndVerdict();
}

// It is judged before it does harm, but only if its other side gives CUDA no reason to refuse it.
Observer CheckCopy(bool to_host, bool from_host) {
  return [=](const Call& call) {
    if (call.status) return;
    const uintptr_t to = call.arguments[0], from = call.arguments[1], count = call.arguments[2];
    const bool is_on_host = to_host && from_host && given::FindBytes(to) && given::FindBytes(from);
    if (to_host && (is_on_host || RoomInBlock(from) >= count)) CheckBuffer(call, to, count, "write");
    if (from_host && (is_on_host || RoomInBlock(to) >= count)) CheckBuffer(call, from, count, "read");
  };
}

Observer Choose(std::string_view name) {
  name = name.substr(0, name.find("Async"));
  if (name == "cuMemcpy") return CheckCopy(true, true);
  if (name == "cuMemcpyDtoH") return CheckCopy(true, false);
  if (name == "cuMemcpyHtoD") return CheckCopy(false, true);
  return {};
}

const Interest interest(Choose);

}  // namespace
}  // namespace probe::cuda
