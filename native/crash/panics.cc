// A Rust panic that may not unwind prints a backtrace, for which it reads the symbols of all of Node. In a
// fork that is most of what the crash costs, and no one sees it.
#include <unwind.h>

#include <atomic>
#include <cstring>

#include "probe.h"
#include "process/modules.h"

namespace probe {
namespace {

std::atomic<bool> has_panicked;

_Unwind_Reason_Code Raise(_Unwind_Exception* exception) {
  const auto* kind = reinterpret_cast<const char*>(&exception->exception_class);
  // Compilers have written the name in either byte order.
  if (memcmp(kind + 4, "RUST", 4) == 0 || memcmp(kind, "TSUR", 4) == 0) has_panicked = true;
  return _Unwind_RaiseException(exception);
}

_Unwind_Reason_Code Backtrace(_Unwind_Trace_Fn visit, void* data) {
  return has_panicked ? _URC_END_OF_STACK : _Unwind_Backtrace(visit, data);
}

// quickenPanics(): for a fork server.
void Quicken(const Napi::CallbackInfo&) {
  HookImport(Scope::kTarget, "_Unwind_RaiseException", reinterpret_cast<void*>(Raise));
  HookImport(Scope::kTarget, "_Unwind_Backtrace", reinterpret_cast<void*>(Backtrace));
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("quickenPanics", Napi::Function::New<Quicken>(env));
}

const Part part(Export);

}  // namespace
}  // namespace probe
