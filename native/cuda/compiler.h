// CUPTI does not report the calls of NVRTC, so they are hooked. An NVRTC that is linked statically goes
// unseen.
#pragma once

namespace probe::cuda {

void WatchCompiler();

}  // namespace probe::cuda
