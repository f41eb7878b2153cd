#include "process/modules_elf.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

namespace probe {
namespace {

#if defined(__x86_64__)
constexpr unsigned kJumpSlot = R_X86_64_JUMP_SLOT, kGlobalData = R_X86_64_GLOB_DAT;
#else
constexpr unsigned kJumpSlot = R_AARCH64_JUMP_SLOT, kGlobalData = R_AARCH64_GLOB_DAT;
#endif

uintptr_t ValueOf(const dl_phdr_info& module, ElfW(Sxword) tag) {
  for (int index = 0; index < module.dlpi_phnum; index++) {
    if (module.dlpi_phdr[index].p_type != PT_DYNAMIC) continue;
    const auto* entry =
        reinterpret_cast<const ElfW(Dyn)*>(module.dlpi_addr + module.dlpi_phdr[index].p_vaddr);
    for (; entry->d_tag != DT_NULL; entry++) {
      if (entry->d_tag == tag) return entry->d_un.d_val;
    }
  }
  return 0;
}

// glibc adds the bias to the addresses in the dynamic section, where it can write there. musl does not.
template <typename Table>
Table* TableOf(const dl_phdr_info& module, ElfW(Sxword) tag) {
  const uintptr_t address = ValueOf(module, tag);
  return reinterpret_cast<Table*>(address && address < module.dlpi_addr ? module.dlpi_addr + address
                                                                        : address);
}

int ProtectionAt(const dl_phdr_info& module, uintptr_t address, uintptr_t page) {
  int protection = 0;
  for (int index = 0; index < module.dlpi_phnum; index++) {
    const auto& segment = module.dlpi_phdr[index];
    const uintptr_t start = module.dlpi_addr + segment.p_vaddr, end = start + segment.p_memsz;
    // The loader protects only whole pages of this range.
    if (segment.p_type == PT_GNU_RELRO && address >= start && address < (end & -page)) return PROT_READ;
    if (segment.p_type != PT_LOAD || address < start || address >= end) continue;
    protection =
        PROT_READ | (segment.p_flags & PF_W ? PROT_WRITE : 0) | (segment.p_flags & PF_X ? PROT_EXEC : 0);
  }
  return protection;
}

}  // namespace

void EachImport(const dl_phdr_info& module, const std::function<void(const char*, void**)>& visit) {
  const auto* symbols = TableOf<ElfW(Sym)>(module, DT_SYMTAB);
  const char* names = TableOf<char>(module, DT_STRTAB);
  for (const auto& [table, size] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, std::pair{DT_RELA, DT_RELASZ}}) {
    const auto* relocation = TableOf<ElfW(Rela)>(module, table);
    for (size_t left = relocation ? ValueOf(module, size) / sizeof *relocation : 0; left--; relocation++) {
      const unsigned type = ELF64_R_TYPE(relocation->r_info);
      if (type != kJumpSlot && type != kGlobalData) continue;
      visit(names + symbols[ELF64_R_SYM(relocation->r_info)].st_name,
            reinterpret_cast<void**>(module.dlpi_addr + relocation->r_offset));
    }
  }
}

ElfW(Sym) * FindExport(const dl_phdr_info& module, const char* name) {
  auto* symbols = TableOf<ElfW(Sym)>(module, DT_SYMTAB);
  const char* names = TableOf<char>(module, DT_STRTAB);
  const auto is_named = [&](uint32_t index) { return strcmp(names + symbols[index].st_name, name) == 0; };

  if (const auto* table = TableOf<uint32_t>(module, DT_GNU_HASH)) {
    uint32_t hash = 5381;
    for (const char* at = name; *at; at++) hash = hash * 33 + static_cast<unsigned char>(*at);
    const uint32_t bucket_count = table[0], first_hashed = table[1], bloom_words = table[2];
    const uint32_t* buckets = table + 4 + bloom_words * 2;
    const uint32_t* chain = buckets + bucket_count - first_hashed;
    for (uint32_t index = buckets[hash % bucket_count]; index >= first_hashed; index++) {
      if (is_named(index)) return &symbols[index];
      if (chain[index] & 1) break;
    }
  } else if (const auto* old_table = TableOf<uint32_t>(module, DT_HASH)) {
    for (uint32_t index = 0; index < old_table[1]; index++) {
      if (is_named(index)) return &symbols[index];
    }
  }
  return nullptr;
}

void Overwrite(const dl_phdr_info& module, uintptr_t* place, uintptr_t value) {
  const uintptr_t page = getpagesize(), address = reinterpret_cast<uintptr_t>(place);
  const int protection = ProtectionAt(module, address, page);
  void* start = reinterpret_cast<void*>(address & -page);
  const bool locked = !(protection & PROT_WRITE);
  if (locked && mprotect(start, page, protection | PROT_WRITE) != 0) return;
  *place = value;
  if (locked) mprotect(start, page, protection);
}

}  // namespace probe
