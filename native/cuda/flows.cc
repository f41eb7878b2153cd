// Follows the arguments of an export into the parameters of the CUDA calls that it makes.
// A traced call gets a line for each: `<function> <node> 0 <index> <role>`.
#include <signal.h>

#include <algorithm>
#include <cstring>

#include "crash/crash.h"
#include "crash/record.h"
#include "cuda/blocks.h"
#include "cuda/handles.h"
#include "cuda/parameters.h"
#include "napi/given.h"
#include "napi/trace.h"
#include "probe.h"
#include "process/modules.h"

namespace probe::cuda {
namespace {

// The streams that always exist are 0, 1 and 2. Such numbers are also too common to tell where they came
// from.
constexpr uint64_t kLeastTelling = 3;
constexpr uint64_t kLowestAddress = 0x10000;
constexpr size_t kMostKernelParameters = 16, kMostParameterBytes = 256;

// What the CUDA call that is under way on this thread got from JavaScript.
struct Running {
  const char* function;
  // The role of a value that is no live handle or allocation.
  const char* unchecked;
  bool has_code;
};

[[gnu::tls_model("initial-exec")]] thread_local Running running;

bool IsCode(std::string_view role) { return StartsWith(role, "image") || role == "source"; }

bool Supplies(const given::Value& value, const Parameter& parameter, uint64_t passed) {
  switch (value.kind) {
    case given::Kind::kNumber:
      return (parameter.is_narrow ? static_cast<uint32_t>(value.number) : value.number) == passed;
    case given::Kind::kBytes:
      return !parameter.is_narrow && (passed == value.number || passed - value.number < value.length);
    case given::Kind::kText: {
      const bool is_text = IsCode(parameter.role) || parameter.role == "name" || parameter.role == "global";
      const auto* text = reinterpret_cast<const char*>(passed);
      return is_text && passed >= kLowestAddress && !given::FindNumber(passed) && !given::FindBytes(passed) &&
             strncmp(text, value.start, strlen(value.start)) == 0;
    }
  }
  return false;
}

// A number or a text that two arguments have tells nothing.
void WriteFlow(const Call& call, const given::Value& source, const char* role, long index = 0) {
  if (!trace::active || source.node == trace::kOther) return;
  for (const given::Value& other : given::All()) {
    const bool is_twin = other.kind == source.kind && other.kind != given::Kind::kBytes &&
                         other.number == source.number && strcmp(other.start, source.start) == 0;
    if (is_twin && other.node != source.node && other.node != trace::kOther && !BlockAt(source.number))
      return;
  }
  trace::Write(call.outermost, source.node, napi_ok, index, role);
}

void FollowOffset(const Call& call, uint64_t address) {
  const auto* block = BlockAt(address);
  const given::Value* bytes = given::FindBytes(address);
  const uint64_t offset = address - (block ? block->first : bytes ? bytes->number : address);
  const given::Value* source = offset >= kLeastTelling ? given::FindNumber(offset) : nullptr;
  if (source) WriteFlow(call, *source, "offset");
  const given::Value* base = source && block ? given::FindNumber(block->first) : nullptr;
  if (base) WriteFlow(call, *base, "address");
}

void Follow(const Call& call, const Parameter& parameter) {
  const uint64_t passed = parameter.ValueIn(call);
  const std::string& role = parameter.role;
  if (passed < (role == "stream" || !parameter.is_handle ? kLeastTelling : 1)) return;
  const bool is_address = !parameter.is_handle && (role == "address" || role == "host");
  if (is_address && trace::active) FollowOffset(call, passed);
  for (const given::Value& value : given::All()) {
    if (!Supplies(value, parameter, passed)) continue;
    WriteFlow(call, value, role.c_str());
    const bool is_number = value.kind == given::Kind::kNumber;
    if (parameter.is_handle ? !IsLive(passed, role)
                            : is_address && is_number && passed >= kLowestAddress && !BlockAt(passed))
      running.unchecked = role.c_str();
    if (IsCode(role) && !is_number) {
      // Making a program only copies its source.
      running.has_code = role != "source";
      NoteGivenCode();
    }
  }
}

// Only after a launch has succeeded is its list of arguments known to be readable.
void FollowIntoKernel(const Call& call, uintptr_t function, const char* const* arguments) {
  const OwnCalls own;
  for (size_t index = 0; arguments && driver.function_parameter && index < kMostKernelParameters; index++) {
    size_t offset, size;
    // The runtime launches a kernel that belongs to no context.
    const auto describe = call.is_outermost ? driver.function_parameter : driver.kernel_parameter;
    if (!describe || describe(function, index, &offset, &size) != 0) return;
    for (size_t at = 0; at < std::min(size, kMostParameterBytes); at += 8) {
      uint64_t word = 0;
      memcpy(&word, arguments[index] + at, std::min<size_t>(size - at, 8));
      const bool is_address = word >= kLowestAddress && (BlockAt(word) || given::FindBytes(word));
      const given::Value* source = is_address ? given::FindBytes(word) : nullptr;
      if (!source && word >= kLeastTelling) source = given::FindNumber(word);
      if (source) WriteFlow(call, *source, is_address ? "address" : "extent", index);
    }
  }
}

Observer Choose(std::string_view name) {
  const std::vector<Parameter> parameters = ParametersOf(name);
  if (parameters.empty()) return {};
  const bool is_launch = name == "cuLaunchKernel" || name == "cuLaunchCooperativeKernel";
  const bool compiles = name == "nvrtcCompileProgram";
  return [=](const Call& call) {
    if (call.status) {
      constexpr int kArgumentsWord = 6;
      if (is_launch && trace::active && *call.status == 0)
        FollowIntoKernel(call, call.arguments[0],
                         reinterpret_cast<const char* const*>(call.arguments[kArgumentsWord]));
      if (running.function == call.name) running = {};
      return;
    }
    if (!running.function) running = {call.name, nullptr, compiles && IsLive(call.arguments[0], "program")};
    for (const Parameter& parameter : parameters) Follow(call, parameter);
  };
}

// The driver looks into some handles before it reports the call, so that their role is not known.
bool FollowedGivenValue(const Fault& fault) {
  constexpr uint64_t kWithinHandle = 4096;
  const char* library = fault.signal == SIGSEGV && !IsInCall() ? ModuleAt(fault.instruction).path : nullptr;
  if (!library || !(strstr(library, "/libcuda.") || strstr(library, "/libcupti."))) return false;
  return std::any_of(given::All().begin(), given::All().end(), [&](const given::Value& value) {
    if (value.kind == given::Kind::kText || value.number < kLeastTelling) return false;
    // What the driver reads out of a buffer leads anywhere, and an address that is not canonical is not told.
    const bool is_untold =
        value.kind == given::Kind::kBytes || (fault.code == SI_KERNEL && value.number >> 47);
    return is_untold || fault.address - value.number < kWithinHandle;
  });
}

void DescribeRunning(const Fault& fault) {
  if (FollowedGivenValue(fault)) record::Fact("cudaUnchecked", "handle");
  if (running.unchecked) record::Fact("cudaUnchecked", running.unchecked);
  if (running.has_code) record::Fact("cudaHasCode", "yes");
  if (running.function) record::Fact("cudaRunning", running.function);
}

// cudaDescribeArguments()
void Describe(const Napi::CallbackInfo&) { AddDescriber(DescribeRunning); }

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("cudaDescribeArguments", Napi::Function::New<Describe>(env));
}

const Interest interest(Choose, true);
const Part part(Export);

}  // namespace
}  // namespace probe::cuda
