#pragma once

namespace probe {

// A handler cannot run on a stack that has overflowed. Gives this thread, and each later one, a spare.
void GiveThreadsSignalStacks();

}  // namespace probe
