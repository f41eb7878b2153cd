#include "cuda/compiler.h"

#include <dlfcn.h>
#include <link.h>

#include <atomic>
#include <cstring>
#include <string>

#include "cuda/calls.h"
#include "process/modules.h"

namespace probe::cuda {
namespace {

// None of them takes more than six arguments, or any but integers and pointers.
using Function = Status (*)(uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t, uintptr_t);

constexpr const char* kNames[] = {"nvrtcCreateProgram", "nvrtcDestroyProgram", "nvrtcCompileProgram",
                                  "nvrtcGetPTX",        "nvrtcGetCUBIN",       "nvrtcGetProgramLog"};
constexpr size_t kDestroy = 1;

std::atomic<void*> reals[std::size(kNames)];

// The addon's libraries are not in the global scope.
void* FindLinked(const char* name) {
  std::string path;
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t, void* path) {
        if (strstr(module->dlpi_name, "/libnvrtc.")) *static_cast<std::string*>(path) = module->dlpi_name;
        return 0;
      },
      &path);
  return dlsym(dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD), name);
}

template <size_t kIndex>
Status Hook(uintptr_t first, uintptr_t second, uintptr_t third, uintptr_t fourth, uintptr_t fifth,
            uintptr_t sixth) {
  if (!reals[kIndex]) reals[kIndex] = FindLinked(kNames[kIndex]);
  const auto real = reinterpret_cast<Function>(reals[kIndex].load());
  // Unlike CUDA's other destroyers, it takes the address of its handle.
  uintptr_t words[] = {kIndex == kDestroy && first ? *reinterpret_cast<uintptr_t*>(first) : first, second};
  return ObserveCall(kNames[kIndex], words, [&] { return real(first, second, third, fourth, fifth, sixth); });
}

constexpr Function kHooks[] = {Hook<0>, Hook<1>, Hook<2>, Hook<3>, Hook<4>, Hook<5>};

// Ends in a jump for any other name, so that dlsym still sees the target as its caller.
void* FindSymbol(void* library, const char* name) {
  for (size_t index = 0; index < std::size(kNames); index++) {
    if (strcmp(name, kNames[index]) != 0) continue;
    reals[index] = dlsym(library, name);
    if (reals[index]) return reinterpret_cast<void*>(kHooks[index]);
  }
  return dlsym(library, name);
}

}  // namespace

void WatchCompiler() {
  HookImport(Scope::kTarget, "dlsym", reinterpret_cast<void*>(FindSymbol));
  for (size_t index = 0; index < std::size(kNames); index++)
    HookImport(Scope::kTarget, kNames[index], reinterpret_cast<void*>(kHooks[index]));
}

}  // namespace probe::cuda
