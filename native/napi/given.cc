#include "napi/given.h"

#include <cstring>
#include <vector>

#include "napi/natives.h"

namespace probe::given {

bool wanted = false;
thread_local size_t count;

namespace {

constexpr size_t kMostValues = 64;

thread_local std::vector<Value> values;

}  // namespace

Values All() { return {values.data(), values.data() + (NativeDepth() > 0 ? count : 0)}; }

void Note(Kind kind, int node, uint64_t number, size_t length, const char* text) {
  if (!wanted || count == kMostValues) return;
  values.resize(kMostValues);
  Value& value = values[count++] = {kind, node, number, length, {}};
  memcpy(value.start, text, strnlen(text, sizeof value.start - 1));
}

const Value* FindNumber(uint64_t number) {
  for (const Value& value : All()) {
    if (value.kind == Kind::kNumber && value.number == number) return &value;
  }
  return nullptr;
}

const Value* FindBytes(uintptr_t address) {
  const Value* found = nullptr;
  for (const Value& value : All()) {
    const bool holds = address == value.number || address - value.number < value.length;
    if (value.kind != Kind::kBytes || !holds || !address) continue;
    if (!found || value.number + value.length > found->number + found->length) found = &value;
  }
  return found;
}

}  // namespace probe::given
