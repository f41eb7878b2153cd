// Fills given.h from the answers of the Node-API functions that read a value.
#pragma once

#include <node_api.h>

#include "napi/given.h"

namespace probe::given {

template <auto kFunction>
struct From {};

// Any other function reads nothing.
template <typename... Arguments>
void Read(const Arguments&...) {}

inline void ReadView(napi_env env, int node, napi_value view) {
  void* data;
  size_t length;
  if (napi_get_buffer_info(env, view, &data, &length) == napi_ok)
    Note(Kind::kBytes, node, reinterpret_cast<uintptr_t>(data), length);
}

#define READS(function, ...)                                                \
  inline void Read(From<function>, [[maybe_unused]] napi_env env, int node, \
                   [[maybe_unused]] napi_value value, __VA_ARGS__)

READS(napi_get_value_int32, int32_t* number) { Note(Kind::kNumber, node, *number); }
READS(napi_get_value_uint32, uint32_t* number) { Note(Kind::kNumber, node, *number); }
READS(napi_get_value_int64, int64_t* number) { Note(Kind::kNumber, node, *number); }
READS(napi_get_value_bigint_int64, int64_t* number, bool*) { Note(Kind::kNumber, node, *number); }
READS(napi_get_value_bigint_uint64, uint64_t* number, bool*) { Note(Kind::kNumber, node, *number); }
READS(napi_get_value_double, double* number) {
  if (*number > -9e18 && *number < 9e18) Note(Kind::kNumber, node, static_cast<int64_t>(*number));
}
READS(napi_get_value_string_utf8, char* text, size_t room, size_t*) {
  if (text && room > 1 && *text) Note(Kind::kText, node, 0, 0, text);
}
READS(napi_get_buffer_info, void**, size_t*) { ReadView(env, node, value); }
READS(napi_get_dataview_info, size_t*, void**, napi_value*, size_t*) { ReadView(env, node, value); }
READS(napi_get_typedarray_info, napi_typedarray_type*, size_t*, void**, napi_value*, size_t*) {
  ReadView(env, node, value);
}
READS(napi_get_arraybuffer_info, void**, size_t*) {
  void* data;
  size_t length;
  if (napi_get_arraybuffer_info(env, value, &data, &length) == napi_ok)
    Note(Kind::kBytes, node, reinterpret_cast<uintptr_t>(data), length);
}

#undef READS

}  // namespace probe::given
