#pragma once

namespace probe {

// Runs in the fork server before each fork, so that children inherit what it does.
void BeforeEachFork(void (*listener)());

}  // namespace probe
