// Starting CUDA and compiling a kernel take long, and the watchdog must not take that for the addon's time.
#pragma once

namespace probe::cuda {

// A call has ended with a context, so CUDA has started.
void NoteContext();

}  // namespace probe::cuda
