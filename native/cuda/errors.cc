// Keeps the failures of CUDA calls, until JavaScript has judged whether the addon passed them on.
#include <algorithm>
#include <string>
#include <vector>

#include "crash/crash.h"
#include "crash/record.h"
#include "cuda/calls.h"
#include "napi/natives.h"
#include "probe.h"

namespace probe::cuda {
namespace {

constexpr size_t kMostFailures = 16;
// Of memory, which the cap may have refused; and of a runtime that is shutting down.
constexpr Status kBlameless[] = {kOutOfMemory, 4};

struct Failure {
  const char* function;
  Status status;
  // A mangled name.
  std::string kernel;
  const char* entry;
  bool in_call;
  Trace trace;
};

std::vector<Failure>& failures = *new std::vector<Failure>();

// Only where failing loses work. Queries fail as a matter of course, and a failed allocation shows in its
// use.
bool MustSucceed(std::string_view name) {
  const auto parts = {"Launch", "Memcpy", "Memset", "Free", "Destroy", "Unload"};
  return StartsWith(name, "cu") &&
         std::any_of(parts.begin(), parts.end(), [&](const char* part) { return Contains(name, part); }) &&
         !Contains(name, "Node") && !Contains(name, "Param");
}

void OnResult(const Call& call, bool is_launch) {
  if (!call.status || !call.is_outermost || (*call.status == 0 && failures.empty())) return;
  const std::string kernel = is_launch && call.kernel ? call.kernel : "";
  if (*call.status == 0) {
    // A kernel that is launched again with success, within one call, was the addon's second try.
    const auto is_retried = [&](const Failure& each) {
      return is_launch && each.function == call.name && each.kernel == kernel && each.entry == CurrentEntry();
    };
    failures.erase(std::remove_if(failures.begin(), failures.end(), is_retried), failures.end());
  } else if (!std::count(std::begin(kBlameless), std::end(kBlameless), *call.status) &&
             failures.size() < kMostFailures) {
    failures.push_back({call.name, *call.status, kernel, CurrentEntry(), NativeDepth() > 0, Trace::Here()});
  }
}

Observer Choose(std::string_view name) {
  if (!MustSucceed(name)) return {};
  return [is_launch = Contains(name, "Launch")](const Call& call) { OnResult(call, is_launch); };
}

// cudaFailures(): { status, inCall }[] | undefined. `inCall`: one of the addon's exports was running.
Napi::Value List(const Napi::CallbackInfo& info) {
  const Locked locked(lock);
  if (failures.empty()) return info.Env().Undefined();
  auto list = Napi::Array::New(info.Env());
  for (const Failure& failure : failures) {
    auto item = Napi::Object::New(info.Env());
    item.Set("status", failure.status);
    item.Set("inCall", failure.in_call);
    list.Set(list.Length(), item);
  }
  return list;
}

// cudaForgive()
void Forgive(const Napi::CallbackInfo&) {
  const Locked locked(lock);
  failures.clear();
}

// cudaReportIgnored(): ends the process, blaming the first failure.
void Report(const Napi::CallbackInfo&) {
  const Locked locked(lock);
  if (failures.empty()) return;
  const Failure& failure = failures.front();
  // The supervisor has the runtime's names, which differ.
  const char* name = ErrorName(failure.status);
  BeginVerdict("cuda");
  record::Fact("cudaFault", "ignored-error");
  record::Fact("cudaEntry", failure.entry);
  record::Fact("cudaFunction", failure.function);
  record::Fact("cudaStatus", int64_t{failure.status});
  record::Fact("cudaError", name);
  record::Stack("failed", failure.trace.returns, failure.trace.count);
  EndVerdict();
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("cudaFailures", Napi::Function::New<List>(env));
  exports.Set("cudaForgive", Napi::Function::New<Forgive>(env));
  exports.Set("cudaReportIgnored", Napi::Function::New<Report>(env));
}

const Interest interest(Choose);
const Part part(Export);

}  // namespace
}  // namespace probe::cuda
