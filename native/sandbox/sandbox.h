// What the rest of the probe needs from the sandbox.
#pragma once

#include <sys/types.h>

namespace probe {

// fork() for the fork server, confined or not. The child is killed when its parent ends.
//
// In a confined fork server this is the only fork that succeeds. Any other attempt costs that thread its
// right to fork, so this fails with EPERM too once the addon has tried to start a process while it loaded.
pid_t SandboxedFork();

}  // namespace probe
