#pragma once

namespace probe {

// Runs in the fork server before each fork, so that children inherit what it does.
void BeforeEachFork(void (*listener)());

// Lets the fork server go on while the kernel takes this child apart, which takes milliseconds.
// Async-signal-safe.
void AnnounceCrash(int signal);

}  // namespace probe
