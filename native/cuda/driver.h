// The CUDA driver, opened at run time. Its ABI is spelled out so that the probe builds without a toolkit.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace probe::cuda {

using Status = int;
using Context = void*;

constexpr Status kOutOfMemory = 2;

struct Driver {
  Status (*init)(unsigned flags);
  Status (*device_name)(char* name, int length, int device);
  Status (*error_name)(Status status, const char** name);
  Status (*retain_primary)(Context* context, int device);
  Status (*push)(Context context);
  Status (*pop)(Context* context);
  Status (*synchronize)();
  Status (*fill)(uintptr_t to, unsigned char byte, size_t count);
  Status (*download)(void* to, uintptr_t from, size_t count);
  Status (*pointer_attribute)(void* value, int attribute, uintptr_t pointer);
  Status (*current_context)(Context* context);
  Status (*primary_state)(int device, unsigned* flags, int* is_active);
  Status (*device_attribute)(int* value, int attribute, int device);
  Status (*is_capturing)(uintptr_t stream, int* state);
  // Older drivers lack the rest, which are then null.
  Status (*device_pool)(uintptr_t* pool, int device);
  Status (*pool_attribute)(uintptr_t pool, int attribute, uint64_t* value);
  Status (*trim_pool)(uintptr_t pool, size_t kept);
  Status (*graph_memory)(int device, int attribute, uint64_t* value);
  Status (*trim_graphs)(int device);
  Status (*function_parameter)(uintptr_t function, size_t index, size_t* offset, size_t* size);
  Status (*kernel_parameter)(uintptr_t kernel, size_t index, size_t* offset, size_t* size);
};

extern Driver driver;
// The primary context of the first visible device, if `cudaStart` has made it.
extern Context primary;

// Finds its functions, and starts nothing. Gives what went wrong, or nothing.
std::string OpenDriver();

const char* ErrorName(Status status);

// As the driver sees it.
bool IsDeviceMemory(uintptr_t address);

// While one exists, this thread's CUDA calls are the probe's and go unobserved.
class OwnCalls {
 public:
  // Makes the context current for as long, unless it is null.
  explicit OwnCalls(Context context = nullptr);
  ~OwnCalls();
  static bool UnderWay();

 private:
  bool pushed_;
};

}  // namespace probe::cuda
