// While a stream is being captured into a graph, waiting for the device or reading from it spoils the
// capture.
#pragma once

namespace probe::cuda {

bool IsCapturing();

}  // namespace probe::cuda
