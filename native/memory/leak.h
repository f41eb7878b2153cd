// What the target has acquired and not released since tracking began, and whether it still knows of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "memory/heap.h"

namespace probe::leak {

// A hold is a count that `napi_reference_ref` has added to a reference.
enum class Resource { kMemory, kReference, kWork, kHold, kDescriptor, kThread };

// leak_hooks.cc

void InstallHooks();
// Does nothing unless the heap is tracked, and the call that returns to `caller` was made for the target.
void Acquired(Resource resource, const void* address, size_t bytes, void* caller);

// leak_ledger.cc

// A descriptor's number stands for its address.
void Add(Resource resource, const void* address, size_t bytes, const heap::Stack& stack);
void Remove(void* address, bool clear);
// Takes the latest hold off a reference, which is then left with `count`.
void Release(void* reference, uint32_t count);
// JavaScript has been given a handle to it.
void HandOver(const void* address);
// Whether this export has made async work since tracking began.
bool HasMadeWork(const char* native);
void Forget();

// Marks the blocks and references to which the process has no pointer left. The `controls` are references
// that nobody keeps, made to learn how many pointers Node itself has to each.
void MarkLost(const std::vector<uintptr_t>& controls);

struct Tally {
  Resource resource;
  int site;
  // Holds count only where one site has added several to the same reference.
  size_t held, held_bytes;
  size_t lost, lost_bytes, lost_with_others;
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
  int site;
  // The order in which they were taken.
  uint64_t serial = 0;
  // Work is given its data when it is made. What lies there later has only taken the place of that.
  bool owns_only_older = false;
  // A span of another site points to it, and has no pointers itself.
  bool is_in_lost = false;
};

// Searches all of the memory that the process can have written, but for shared files. `spans` are sorted.
// False if some could not be read.
bool CountPointers(std::vector<Span>& spans);

}  // namespace probe::leak
