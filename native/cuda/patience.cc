#include "cuda/patience.h"

#include <atomic>

#include "cuda/calls.h"
#include "probe.h"
#include "process/journal.h"

namespace probe::cuda {
namespace {

constexpr uint32_t kAllowanceMs = 4000;

std::atomic<bool> has_started{false};

void Allow(bool is_slow) {
  if (!journal) return;
  journal->beat++;
  journal->allowance_ms = is_slow || !(has_started || primary) ? kAllowanceMs : 0;
}

Observer Choose(std::string_view name) {
  const auto starts = {"nvrtc", "cuModuleLoad", "cuLibraryLoad", "cuCtxCreate", "cuDevicePrimaryCtxRetain"};
  for (const char* start : starts) {
    if (StartsWith(name, start)) return [](const Call& call) { Allow(!call.status); };
  }
  return {};
}

// cudaAllowForStart(): any call of this job may be the one that starts CUDA.
void AllowForStart(const Napi::CallbackInfo&) { Allow(false); }

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("cudaAllowForStart", Napi::Function::New<AllowForStart>(env));
}

const Interest interest(Choose);
const Part part(Export);

}  // namespace

void NoteContext() {
  if (!has_started && !has_started.exchange(true)) Allow(false);
}

}  // namespace probe::cuda
