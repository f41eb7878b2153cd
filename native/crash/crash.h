// The signal handler, and how detectors take part in it. Every callback here must be async-signal-safe.
#pragma once

#include <ucontext.h>

#include <cstdint>

namespace probe {

struct Fault {
  int signal;
  int code;
  uintptr_t address;
  // Where the thread goes on from, if a resumer takes the fault.
  uintptr_t& instruction;
};

// Asked first. True means that the fault was the detector's own doing, and the thread runs on.
void AddResumer(bool (*resume)(Fault& fault));

// Called after the stack of a fatal fault is written, to add to it through record.h.
void AddDescriber(void (*describe)(const Fault& fault));

// For a fault that raises no signal: BeginVerdict records the caller's stack, record.h adds what the detector
// knows, and EndVerdict ends the process with SIGABRT. `detector` arrives as `facts.detector`.
void BeginVerdict(const char* detector);
[[noreturn]] void EndVerdict();

// Leaves by _exit from now on: a forked child lacks the threads that Node's exit handlers wait for.
void SkipExitHandlers();

}  // namespace probe
