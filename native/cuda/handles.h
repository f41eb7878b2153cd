// Which numbers are live streams, events, modules and the like.
#pragma once

#include <cstdint>

namespace probe::cuda {

// Whether a call has returned this handle to JavaScript.
bool JavaScriptHolds(uintptr_t handle);

// Whether earlier programs have left so much behind that a new process would serve better.
bool IsClogged();

}  // namespace probe::cuda
