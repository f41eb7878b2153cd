// Red zones: known bytes after each block of device memory, which an overrun changes.
#pragma once

#include "cuda/blocks.h"

namespace probe::cuda {

constexpr size_t kZoneBytes = 512;

void ArmZone(Blocks::value_type& block);

// Call it when a kernel has ended. With `blame`, ends the process if that kernel broke a zone.
void CheckZones(bool blame);

}  // namespace probe::cuda
