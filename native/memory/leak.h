// What the target has acquired and not released since tracking began, and whether it still knows of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "memory/heap.h"

namespace probe::leak {

enum class Resource { kMemory, kReference, kDescriptor };

// leak_hooks.cc

void InstallHooks();

// leak_ledger.cc

// A descriptor's number stands for its address.
void Add(Resource resource, const void* address, size_t bytes, const heap::Stack& stack);
void Remove(void* address, bool clear);
// JavaScript has been given a handle to it.
void HandOver(const void* address);
void Forget();

// Marks the blocks and references to which the process has no pointer left. The `controls` are references
// that nobody keeps, made to learn how many pointers Node itself has to each.
void MarkLost(const std::vector<uintptr_t>& controls);

struct Tally {
  Resource resource;
  int site;
  size_t held, lost, lost_bytes;
};

// In the order in which the sites were first seen.
std::vector<Tally> Tallies();

// leak_scan.cc

// The probe's own notes must not look like pointers. Keeps the order of addresses.
inline uintptr_t Hide(const void* address) {
  return reinterpret_cast<uintptr_t>(address) + (uintptr_t{1} << 47);
}

struct Span {
  uintptr_t hidden;
  size_t bytes;
  // The pointers to it, from anywhere but spans that have none themselves.
  size_t pointers;
};

// Searches all of the process's private memory. `spans` are sorted. False if some could not be read.
bool CountPointers(std::vector<Span>& spans);

}  // namespace probe::leak
