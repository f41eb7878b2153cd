#include "cuda/parameters.h"

#include <algorithm>
#include <cstring>
#include <sstream>

#include "napi/given.h"

namespace probe::cuda {
namespace {

#define LAUNCH "function grid grid grid block block block shared stream"

// The first that matches holds. `*` stands for any ending, `@` for both `cu` and `cuda`, and `-` and `int`
// for a parameter of 8 and 4 bytes without a role. A role after `*` is that of a list's items, whose count is
// the first parameter.
constexpr std::pair<std::string_view, const char*> kFunctions[] = {
    {"cuInit", "flags"},
    {"cuDeviceGet", "- device"},
    {"cuDeviceGetAttribute", "- int device"},
    {"cuDevicePrimaryCtxRetain", "- device"},
    {"cuDevicePrimaryCtxRelease", "device"},
    {"cudaSetDevice", "device"},
    {"cuCtxSetCurrent", "context"},
    {"cuCtxPushCurrent", "context"},
    {"cuCtxDestroy", "context"},
    {"cuCtxGetApiVersion", "context"},

    {"cuModuleLoad", "- image-file"},
    {"cuModuleLoad*", "- image"},
    {"cuLibraryLoadData", "- image"},
    {"cuLibraryLoadFromFile", "- image-file"},
    {"cuModuleGetFunction", "- module name"},
    {"cuModuleGetGlobal", "- - module global"},
    {"cuModuleUnload", "module"},
    {"cuLibraryGetKernel", "- library name"},
    {"cuLibraryGetModule", "- library"},
    {"cuLibraryUnload", "library"},
    {"cuKernelGetFunction", "- function"},
    {"cuFuncGetAttribute", "- int function"},
    {"cuFuncSet*", "function"},
    {"cuLaunchKernel", LAUNCH},
    {"cuLaunchCooperativeKernel", LAUNCH},
    {"cuLaunchKernelEx", "- function"},
    {"nvrtcCreateProgram", "- source"},
    {"nvrtc*", "program"},

    {"cuMemAlloc", "- size"},
    {"cuMemAllocHost", "- size"},
    {"cuMemHostAlloc", "- size flags"},
    {"cuMemAllocAsync", "- size stream"},
    {"cuMemAllocFromPoolAsync", "- size - stream"},
    {"cuMemFree", "address"},
    {"cuMemFreeAsync", "address stream"},
    {"cudaFree", "address"},
    {"cuMemGetAddressRange", "- - address"},
    {"cuPointerGetAttribute", "- int address"},
    {"cuPointerSetAttribute", "- int address"},
    {"cudaPointerGetAttributes", "- address"},
    {"@IpcGetMemHandle", "- address"},
    {"@Memcpy", "address address count"},
    {"cuMemcpyAsync", "address address count stream"},
    {"cudaMemcpyAsync", "address address count int stream"},
    {"cuMemcpyHtoD", "address host count"},
    {"cuMemcpyHtoDAsync", "address host count stream"},
    {"cuMemcpyDtoH", "host address count"},
    {"cuMemcpyDtoHAsync", "host address count stream"},
    {"cuMemcpyDtoD", "address address count"},
    {"cuMemcpyDtoDAsync", "address address count stream"},
    {"cudaMemset", "address int count"},
    {"cudaMemsetAsync", "address int count stream"},
    {"cuMemsetD8", "address int count"},
    {"cuMemsetD16", "address int count"},
    {"cuMemsetD32", "address int count"},
    {"cuMemsetD8Async", "address int count stream"},
    {"cuMemsetD16Async", "address int count stream"},
    {"cuMemsetD32Async", "address int count stream"},

    {"cuStreamCreate", "- flags"},
    {"@StreamCreate*", ""},
    {"@StreamWaitEvent", "stream event flags"},
    {"@Stream*", "stream"},
    {"cuEventCreate", "- flags"},
    {"@EventCreate*", ""},
    {"@EventRecord*", "event stream"},
    {"@EventElapsedTime", "- event event"},
    {"@Event*", "event"},
    {"@GraphicsMapResources", "int *resource stream"},
    {"@GraphicsUnmapResources", "int *resource stream"},
    {"@GraphicsUnregisterResource", "resource"},
    {"@GraphicsResourceGetMappedPointer", "- - resource"},
    {"@GraphicsSubResourceGetMappedArray", "- resource"},
    {"@GraphInstantiate*", "- graph"},
    {"@GraphLaunch", "graph-exec stream"},
    {"@GraphDestroy", "graph"},
    {"@GraphExecDestroy", "graph-exec"},
};

constexpr std::string_view kNarrow[] = {"int", "flags", "device", "grid", "block", "shared"};
constexpr std::string_view kHandles[] = {"context", "module", "library", "function",   "program",
                                         "stream",  "event",  "graph",   "graph-exec", "resource"};

bool Matches(std::string_view pattern, std::string_view name) {
  if (pattern[0] == '@') {
    if (!StartsWith(name, "cu")) return false;
    pattern.remove_prefix(1);
    name.remove_prefix(IsRuntimes(name) ? 4 : 2);
  }
  return pattern.back() == '*' ? StartsWith(name, pattern.substr(0, pattern.size() - 1)) : name == pattern;
}

template <typename List>
bool IsAmong(const List& list, std::string_view role) {
  return std::count(std::begin(list), std::end(list), role) > 0;
}

}  // namespace

uint64_t Parameter::ValueIn(const Call& call) const {
  uint64_t value = 0;
  memcpy(&value, reinterpret_cast<const char*>(call.arguments) + offset, is_narrow ? 4 : 8);
  const bool is_readable =
      is_list && value && *reinterpret_cast<const int*>(call.arguments) > 0 && !given::FindNumber(value);
  return is_readable ? *reinterpret_cast<const uint64_t*>(value) : value;
}

std::vector<Parameter> ParametersOf(std::string_view function) {
  const auto row = std::find_if(std::begin(kFunctions), std::end(kFunctions),
                                [&](const auto& each) { return Matches(each.first, function); });
  std::istringstream roles(row == std::end(kFunctions) ? "" : row->second);
  std::vector<Parameter> parameters;
  size_t offset = 0;
  for (std::string role; roles >> role;) {
    const bool is_list = role[0] == '*';
    role.erase(0, is_list);
    const bool is_narrow = IsAmong(kNarrow, role);
    if (!is_narrow) offset += offset % 8;
    if (role != "-" && role != "int")
      parameters.push_back({role, offset, is_narrow, IsAmong(kHandles, role), is_list});
    offset += is_narrow ? 4 : 8;
  }
  return parameters;
}

}  // namespace probe::cuda
