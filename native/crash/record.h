// Writes the crash record: lines of text in the journal, which src/executor/crash-record.ts reads.
// Nothing here allocates, so a signal handler may call it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace probe::record {

// Starts a record. `signal` is 0 for an end without one.
void Fault(int signal, int code, uintptr_t address, uintptr_t stack_pointer, const char* access);

// Something that a detector knows. It arrives as `CrashRecord.facts[name]`; numbers in decimal.
void Fact(const char* name, const char* value);
void Fact(const char* name, int64_t value);

// A frame of the stack that was last begun. `function` is its function's start, or 0.
void Frame(uintptr_t address, uintptr_t function);

// Another stack, such as "allocated", of return addresses. It arrives as `CrashRecord.stacks[title]`.
void Stack(const char* title, const uintptr_t* returns, size_t count);

}  // namespace probe::record
