#include "cuda/captures.h"

#include <set>

#include "cuda/calls.h"
#include "cuda/kernels.h"

namespace probe::cuda {
namespace {

constexpr uintptr_t kPerThreadStream = 2;

auto& capturing = *new std::set<uintptr_t>();

// A capture cannot begin on the legacy stream, so null can only mean the thread's own.
uintptr_t StreamOf(const Call& call) { return call.arguments[0] ? call.arguments[0] : kPerThreadStream; }

void OnBegin(const Call& call) {
  if (!call.status) WaitForDevice();
  if (call.status && *call.status == 0) capturing.insert(StreamOf(call));
}

// An end that fails may leave the capture open, as on the wrong thread, or close it, as when it was
// invalidated.
void OnEnd(const Call& call) {
  if (!call.status || !capturing.count(StreamOf(call))) return;
  const OwnCalls own;
  int state = 0;
  if (*call.status != 0) driver.is_capturing(StreamOf(call), &state);
  if (state == 0) capturing.erase(StreamOf(call));
}

Observer Choose(std::string_view name) {
  if (StartsWith(name, "cuStreamBeginCapture")) return OnBegin;
  return name == "cuStreamEndCapture" ? OnEnd : Observer{};
}

const Interest interest(Choose);

}  // namespace

bool IsCapturing() { return !capturing.empty(); }

}  // namespace probe::cuda
