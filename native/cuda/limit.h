// Keeps a process under `--gpu-memory`.
#pragma once

#include <cstddef>

#include "cuda/calls.h"

namespace probe::cuda {

// Its bytes count against the limit for as long as it exists.
class Charge {
 public:
  explicit Charge(size_t bytes);
  Charge(const Charge&) = delete;
  ~Charge();

 private:
  size_t bytes_;
};

// In a call's note.
constexpr uint64_t kRefused = UINT64_MAX;

void SetLimit(size_t bytes);

// Whether so many more bytes stay under the limit. To make room, it has pools give up what they keep in
// reserve.
bool Fits(double bytes);

// After a call: if it was spoilt because it did not fit, makes it answer "out of memory".
void AnswerRefusal(const Call& call);

uint64_t Refusals();

// Whether the limit has been met, and much of it is still taken.
bool IsCrowded();

}  // namespace probe::cuda
