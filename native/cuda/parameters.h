// What the parameters of CUDA's functions are for. src/search/seeds/cuda-chain.ts knows the same names.
#pragma once

#include <string>
#include <vector>

#include "cuda/calls.h"

namespace probe::cuda {

struct Parameter {
  std::string role;
  // Among the arguments as CUPTI packs them.
  size_t offset;
  bool is_narrow, is_handle, is_list;

  // Of a list, its first item.
  uint64_t ValueIn(const Call& call) const;
};

// Those that have a role.
std::vector<Parameter> ParametersOf(std::string_view function);

}  // namespace probe::cuda
