// Waits for the device, and blames its faults on the kernel that was launched last.
#pragma once

namespace probe::cuda {

// Ends the process if the work since the last time faulted or broke a red zone. The caller holds `lock`.
void WaitForDevice();

// Set when this process is of no further use to the search, though nothing is to blame.
extern bool spent;

// Starts the verdict on a fault of the GPU. `fault` arrives as `facts.cudaFault`.
void BeginFault(const char* fault);

}  // namespace probe::cuda
