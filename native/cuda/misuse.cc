// Verdicts on a block: the host touched it, or it leaked.
#include <signal.h>

#include "crash/crash.h"
#include "crash/record.h"
#include "cuda/blocks.h"
#include "probe.h"
#include "process/modules.h"

namespace probe::cuda {
namespace {

// Takes no lock, since its holder may never run again.
void DescribeHostAccess(const Fault& fault) {
  if (fault.signal != SIGSEGV || fault.code != SEGV_ACCERR) return;
  const auto* block = BlockAt(fault.address);
  // Asking the driver is not async-signal-safe, but the record is written by now, and the driver holds no
  // lock while the target's code runs.
  const bool on_device = observing ? block && block->second.on_device
                                   : IsTargetAddress(fault.instruction) && IsDeviceMemory(fault.address);
  if (!on_device) return;
  record::Fact("cudaFault", "host-access");
  if (!block) return;
  record::Fact("cudaOffset", static_cast<int64_t>(fault.address - block->first));
  RecordBlock(block->second);
}

// cudaDescribeHostAccess()
void Describe(const Napi::CallbackInfo&) { AddDescriber(DescribeHostAccess); }

// cudaReportLeak(runs): ends the process, blaming the newest block whose address JavaScript has not seen.
void ReportLeak(const Napi::CallbackInfo& info) {
  const Locked locked(lock);
  const Block* newest = nullptr;
  for (const auto& [address, block] : blocks) {
    if (!block.handed && (!newest || block.serial > newest->serial)) newest = &block;
  }
  if (!newest) return;
  const int64_t runs = info[0].ToNumber();
  BeginVerdict("cuda");
  record::Fact("cudaFault", "leak");
  record::Fact("cudaEntry", newest->entry);
  record::Fact("cudaRuns", runs);
  RecordBlock(*newest);
  EndVerdict();
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("cudaDescribeHostAccess", Napi::Function::New<Describe>(env));
  exports.Set("cudaReportLeak", Napi::Function::New<ReportLeak>(env));
}

const Part part(Export);

}  // namespace
}  // namespace probe::cuda
