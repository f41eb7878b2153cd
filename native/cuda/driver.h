// The CUDA driver, opened at run time. Its ABI is spelled out so that the probe builds without a toolkit.
#pragma once

#include <cstddef>
#include <cstdint>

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
};

extern Driver driver;
// The primary context of the first visible device, once `cudaStart` has made it.
extern Context primary;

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
