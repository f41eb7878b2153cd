// A guarded block must never reach the real `free`, so hooking imports is not enough: libraries keep tables
// of allocator functions, look them up by name, and are loaded later.
#include <link.h>

#include <cstring>

#include "memory/heap.h"
#include "process/modules.h"
#include "process/modules_elf.h"

namespace probe::heap {
namespace {

struct Search {
  const char* name;
  uintptr_t real, hook;
};

int FindDefinition(dl_phdr_info* module, size_t, void* data) {
  Search& search = *static_cast<Search*>(data);
  const ElfW(Sym)* symbol = FindExport(*module, search.name);
  if (!symbol || symbol->st_shndx == SHN_UNDEF) return 0;
  if (strstr(module->dlpi_name, "/libc.so.6")) search.real = module->dlpi_addr + symbol->st_value;
  return 1;
}

int Redirect(dl_phdr_info* module, size_t, void* data) {
  const Search& search = *static_cast<Search*>(data);
  if (module->dlpi_addr == ModuleAt(search.hook).bias) return 0;
  // An executable that takes the function's address has a symbol for it too, undefined but with a value.
  ElfW(Sym)* symbol = FindExport(*module, search.name);
  if (symbol && symbol->st_value &&
      (symbol->st_shndx == SHN_UNDEF || module->dlpi_addr + symbol->st_value == search.real))
    Overwrite(*module, &symbol->st_value, search.hook - module->dlpi_addr);

  for (int index = 0; index < module->dlpi_phnum; index++) {
    const auto& segment = module->dlpi_phdr[index];
    if (segment.p_type != PT_LOAD || !(segment.p_flags & PF_W)) continue;
    // Only what the file holds: the loader relocates nothing else, and V8 protects parts of the rest.
    const uintptr_t start = module->dlpi_addr + segment.p_vaddr;
    auto* word = reinterpret_cast<uintptr_t*>((start + 7) & ~uintptr_t{7});
    for (; reinterpret_cast<uintptr_t>(word + 1) <= start + segment.p_filesz; word++) {
      if (*word == search.real) Overwrite(*module, word, search.hook);
    }
  }
  return 0;
}

}  // namespace

void* LibcFunction(const char* name) {
  Search search{name, 0, 0};
  dl_iterate_phdr(FindDefinition, &search);
  return reinterpret_cast<void*>(search.real);
}

void RedirectEverywhere(const char* name, void* real, void* hook) {
  Search search{name, reinterpret_cast<uintptr_t>(real), reinterpret_cast<uintptr_t>(hook)};
  dl_iterate_phdr(Redirect, &search);
}

}  // namespace probe::heap
