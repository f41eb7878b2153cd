// The executable and the libraries of this process.
#pragma once

#include <cstdint>

namespace probe {

struct Module {
  // Null when the address lies in no module.
  const char* path;
  uintptr_t bias;
};

Module ModuleAt(uintptr_t address);

// Target modules are the addon and the libraries that came with it, but for the system's and the GPU
// driver's. They are known from the `adoptModules()` that follows each load. Async-signal-safe.
bool IsTargetAddress(uintptr_t address);

enum class Scope { kTarget, kAll };

// Sends the calls that modules make to an imported function to `hook`, now and at each later adoption. The
// probe's own imports are left alone, so the hook reaches the real function by calling it. Of two hooks on
// one name, that for kTarget holds in target modules.
void HookImport(Scope scope, const char* name, void* hook);

// The same, for the calls that Node itself makes.
void HookHostImport(const char* name, void* hook);

// Runs after each adoption.
void AfterAdoption(void (*listener)());

// Makes later imports and dlsym look-ups of one of the host's own symbols find `hook`. Gives the real
// function.
void* RedirectHostSymbol(const char* name, void* hook);

}  // namespace probe
