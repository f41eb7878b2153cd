// The memory that the addon has from CUDA.
#pragma once

#include <map>
#include <memory>

#include "cuda/limit.h"

namespace probe::cuda {

struct Block {
  // As asked for, and of the red zone after that.
  size_t bytes, zone;
  // The host may not touch it.
  bool on_device;
  Context context;
  const char* function;
  const char* entry;
  Trace trace;
  uint64_t serial;
  // Each mapping of memory from cuMemCreate shares it, since that memory lives until the last is gone.
  std::shared_ptr<Charge> charge;
  // JavaScript has seen its address, so freeing it is the caller's job.
  bool handed = false;
  // Otherwise it is known by a handle, which says nothing of where it lies.
  bool has_address = false;
  // How often its handle must be released.
  int references = 1;
  // See zones.cc.
  uint64_t intact_in = 0;
};

using Blocks = std::map<uintptr_t, Block>;
extern Blocks& blocks;

// The block that holds the address, its red zone included, or null.
Blocks::value_type* BlockAt(uintptr_t address);

// Says in the crash record where the block came from. Async-signal-safe.
void RecordBlock(const Block& block);

// Whether what earlier programs left behind gets in the way of later ones.
bool BlocksClog();

void ForgetBlocksOf(const std::function<bool(Context)>& has_ended);

}  // namespace probe::cuda
