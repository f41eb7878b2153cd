#include "process/modules.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <cstring>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "probe.h"
#include "process/modules_elf.h"

namespace probe {
namespace {

constexpr const char* kSystemLibraries[] = {
    "libc.so",      "libm.so",    "libmvec.so", "libdl.so", "librt.so",  "libpthread.so",
    "libstdc++.so", "libc++",     "libgcc_s.",  "ld-",      "libnss_",   "libresolv.",
    "libcuda.",     "libcupti.",  "libnvidia-", "libasan.", "libubsan.", "libclang_",
    "libutil.so",   "libatomic.", "libnvperf",  "libtsan.",
};
constexpr size_t kMostTargets = 256;

struct Range {
  uintptr_t start, end;
};

Range targets[kMostTargets];
std::atomic<size_t> target_count{0};
char executable[PATH_MAX];

struct Hook {
  void* in_target;
  void* everywhere;
};

struct State {
  std::map<std::string, Hook, std::less<>> hooks;
  std::set<uintptr_t> known;
  std::vector<void (*)()> listeners;
};

State& state = *new State();

Range RangeOf(const dl_phdr_info& module) {
  Range range{UINTPTR_MAX, 0};
  for (int index = 0; index < module.dlpi_phnum; index++) {
    const auto& segment = module.dlpi_phdr[index];
    if (segment.p_type != PT_LOAD) continue;
    range.start = std::min<uintptr_t>(range.start, module.dlpi_addr + segment.p_vaddr);
    range.end = std::max<uintptr_t>(range.end, module.dlpi_addr + segment.p_vaddr + segment.p_memsz);
  }
  return range;
}

bool Holds(Range range, uintptr_t address) { return range.start <= address && address < range.end; }

// Visits until `visit` returns true.
template <typename Visit>
void EachModule(Visit visit) {
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t, void* data) -> int { return (*static_cast<Visit*>(data))(*module); },
      &visit);
}

bool IsSystemLibrary(const char* path) {
  const char* slash = strrchr(path, '/');
  const char* name = slash ? slash + 1 : path;
  for (const char* prefix : kSystemLibraries) {
    if (strncmp(name, prefix, strlen(prefix)) == 0) return true;
  }
  return false;
}

void ApplyHooks(const dl_phdr_info& module) {
  const Range range = RangeOf(module);
  if (Holds(range, reinterpret_cast<uintptr_t>(&ApplyHooks))) return;
  const bool is_target = IsTargetAddress(range.start);
  EachImport(module, [&](const char* name, void** slot) {
    const auto found = state.hooks.find(name);
    if (found == state.hooks.end()) return;
    void* hook = is_target && found->second.in_target ? found->second.in_target : found->second.everywhere;
    if (hook && *slot != hook)
      Overwrite(module, reinterpret_cast<uintptr_t*>(slot), reinterpret_cast<uintptr_t>(hook));
  });
}

// adoptModules(): string[], the paths of the new target modules.
Napi::Value Adopt(const Napi::CallbackInfo& info) {
  std::vector<std::string> paths;
  EachModule([&](const dl_phdr_info& module) {
    const Range range = RangeOf(module);
    if (!state.known.insert(range.start).second) return false;
    if (!IsSystemLibrary(module.dlpi_name) && target_count < kMostTargets) {
      targets[target_count] = range;
      target_count++;
      paths.push_back(module.dlpi_name);
    }
    ApplyHooks(module);
    return false;
  });
  for (const auto listener : state.listeners) listener();
  auto list = Napi::Array::New(info.Env());
  for (const std::string& path : paths) list.Set(list.Length(), path);
  return list;
}

void Export(Napi::Env env, Napi::Object exports) {
  if (state.known.empty()) {
    if (readlink("/proc/self/exe", executable, sizeof executable - 1) < 0) strcpy(executable, "node");
    EachModule([](const dl_phdr_info& module) { return state.known.insert(RangeOf(module).start), false; });
  }
  exports.Set("adoptModules", Napi::Function::New<Adopt>(env));
}

const Part part(Export);

}  // namespace

Module ModuleAt(uintptr_t address) {
  Module found{nullptr, 0};
  EachModule([&](const dl_phdr_info& module) {
    if (!Holds(RangeOf(module), address)) return false;
    found = {module.dlpi_name[0] ? module.dlpi_name : executable, module.dlpi_addr};
    return true;
  });
  return found;
}

bool IsTargetAddress(uintptr_t address) {
  for (size_t index = 0, count = target_count; index < count; index++) {
    if (Holds(targets[index], address)) return true;
  }
  return false;
}

void HookImport(Scope scope, const char* name, void* hook) {
  Hook& hooks = state.hooks[name];
  (scope == Scope::kTarget ? hooks.in_target : hooks.everywhere) = hook;
  EachModule([&](const dl_phdr_info& module) {
    if (scope == Scope::kAll || IsTargetAddress(RangeOf(module).start)) ApplyHooks(module);
    return false;
  });
}

void HookHostImport(const char* name, void* hook) {
  EachModule([&](const dl_phdr_info& module) {
    // Node is the executable, or else a library that it links to.
    if (module.dlpi_name[0] && !strstr(module.dlpi_name, "/libnode.so")) return false;
    EachImport(module, [&](const char* imported, void** slot) {
      if (strcmp(imported, name) == 0)
        Overwrite(module, reinterpret_cast<uintptr_t*>(slot), reinterpret_cast<uintptr_t>(hook));
    });
    return false;
  });
}

void AfterAdoption(void (*listener)()) { state.listeners.push_back(listener); }

void* RedirectHostSymbol(const char* name, void* hook) {
  void* real = dlsym(RTLD_DEFAULT, name);
  if (!real) return nullptr;
  EachModule([&](const dl_phdr_info& module) {
    // Not by the address, which is the probe's own once the symbol has been redirected.
    ElfW(Sym)* symbol = FindExport(module, name);
    if (!symbol || module.dlpi_addr + symbol->st_value != reinterpret_cast<uintptr_t>(real)) return false;
    Overwrite(module, &symbol->st_value, reinterpret_cast<uintptr_t>(hook) - module.dlpi_addr);
    return true;
  });
  return real;
}

}  // namespace probe
