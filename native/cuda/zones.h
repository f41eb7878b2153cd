// Red zones: known bytes after each block of device memory, which an overrun changes.
#pragma once

#include "cuda/blocks.h"

namespace probe::cuda {

constexpr size_t kZoneBytes = 512;

void ArmZone(Blocks::value_type& block);

// Call it when a kernel has ended. With `blame`, ends the process if that kernel broke a zone.
void CheckZones(bool blame);

// While a stream is being captured, the device must be left alone.
void PauseZones(bool paused);

}  // namespace probe::cuda
