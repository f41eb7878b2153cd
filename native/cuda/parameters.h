// What the parameters of CUDA's functions are for. src/learn/cuda-use.ts knows the same names.
#pragma once

#include <string>
#include <vector>

#include "cuda/calls.h"

namespace probe::cuda {

struct Parameter {
  std::string role;
  // Among the arguments as CUPTI packs them.
  size_t offset;
  bool is_narrow, is_handle;

  uint64_t ValueIn(const Call& call) const;
};

// Those that have a role.
std::vector<Parameter> ParametersOf(std::string_view function);

}  // namespace probe::cuda
