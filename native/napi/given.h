// What the running export has read from its arguments, so that a check can tell where those values go.
#pragma once

#include <cstddef>
#include <cstdint>

namespace probe::given {

enum class Kind { kNumber, kBytes, kText };

struct Value {
  Kind kind;
  // As in trace.h. Outside a traced call it is not known.
  int node;
  // The number as an integer, or the address of the bytes.
  uint64_t number;
  size_t length;
  // The first characters of a text.
  char start[24];
};

struct Values {
  const Value *first, *last;
  const Value* begin() const { return first; }
  const Value* end() const { return last; }
};

// Nothing is kept until a check sets this.
extern bool wanted;

[[gnu::tls_model("initial-exec")]] extern thread_local size_t count;

// Empty while no export runs on this thread.
Values All();

void Note(Kind kind, int node, uint64_t number, size_t length = 0, const char* text = "");

const Value* FindNumber(uint64_t number);

// Of the buffers and views that hold the address, the one that reaches furthest.
const Value* FindBytes(uintptr_t address);

}  // namespace probe::given
