// The dynamic tables of a module as it lies in memory.
#pragma once

#include <link.h>

#include <cstdint>
#include <functional>

namespace probe {

// Visits each slot through which the module reaches a function by name.
void EachImport(const dl_phdr_info& module, const std::function<void(const char* name, void** slot)>& visit);

ElfW(Sym) * FindExport(const dl_phdr_info& module, const char* name);

// Writes a word of the module, read-only or not.
void Overwrite(const dl_phdr_info& module, uintptr_t* place, uintptr_t value);

}  // namespace probe
