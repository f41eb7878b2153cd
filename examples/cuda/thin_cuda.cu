// A thin binding of the CUDA driver and runtime. It checks JavaScript types and leaves the rest to CUDA, but
// for limits that keep random arguments from hurting others on the card: no reset, no new context, no managed
// memory, 256 MiB in all, and one short kernel.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>

#include <map>
#include <mutex>

#include "arguments.h"

// Declared here because their headers need OpenGL's.
extern "C" CUresult cuGLInit();
extern "C" cudaError_t cudaGLUnregisterBufferObject(unsigned buffer);

template <>
constexpr bool kIsHandle<CUcontext> = true;
template <>
constexpr bool kIsHandle<CUstream> = true;
template <>
constexpr bool kIsHandle<CUevent> = true;
template <>
constexpr bool kIsHandle<CUmodule> = true;
template <>
constexpr bool kIsHandle<CUfunction> = true;

namespace {

constexpr size_t kMostBytes = 256 << 20, kMostBlocks = 64, kMostModules = 16;
constexpr unsigned kMostGrid = 4096;

// fill(values, count): each thread below `count` stores its index.
constexpr char kModule[] = R"(.version 7.0
.target sm_75
.address_size 64
.visible .entry fill(.param .u64 values, .param .u32 count) {
  .reg .pred beyond;
  .reg .u32 index, block, width, limit;
  .reg .u64 place;
  mov.u32 index, %tid.x;
  mov.u32 block, %ctaid.x;
  mov.u32 width, %ntid.x;
  mad.lo.u32 index, block, width, index;
  ld.param.u32 limit, [count];
  ld.param.u64 place, [values];
  mad.wide.u32 place, index, 4, place;
  setp.ge.u32 beyond, index, limit;
  @!beyond st.global.u32 [place], index;
  ret;
})";

// Opened at the first use, so that the addon loads without a driver.
void* DriverFunction(const char* name) {
  static std::once_flag once;
  static void* driver;
  std::call_once(once, [] {
    driver = dlopen("libcuda.so.1", RTLD_NOW);
    // Makes the runtime's context current, for the driver's functions too.
    cudaFree(nullptr);
  });
  return driver ? dlsym(driver, name) : nullptr;
}

template <typename... Parameters>
auto OrNoDevice(CUresult (*function)(Parameters...)) {
  return function ? function : +[](Parameters...) { return CUDA_ERROR_NO_DEVICE; };
}

// cuda.h maps a name to its symbol, such as cuMemAlloc_v2, before QUOTE sees it.
#define QUOTE(symbol) #symbol
#define DRIVER(name) OrNoDevice(reinterpret_cast<decltype(&name)>(DriverFunction(QUOTE(name))))

std::map<CUdeviceptr, size_t> blocks;
size_t modules = 0;

CUresult Allocate(CUdeviceptr* pointer, size_t bytes) {
  size_t left = kMostBytes;
  for (const auto& block : blocks) left -= block.second;
  if (bytes > left || blocks.size() >= kMostBlocks) return CUDA_ERROR_OUT_OF_MEMORY;
  const CUresult status = DRIVER(cuMemAlloc)(pointer, bytes);
  if (status == CUDA_SUCCESS) blocks[*pointer] = bytes;
  return status;
}

CUresult Free(CUdeviceptr pointer) {
  blocks.erase(pointer);
  return DRIVER(cuMemFree)(pointer);
}

CUresult Upload(CUdeviceptr to, Bytes from) { return DRIVER(cuMemcpyHtoD)(to, from.data, from.length); }
CUresult Download(Bytes to, CUdeviceptr from) { return DRIVER(cuMemcpyDtoH)(to.data, from, to.length); }
CUresult SetAttribute(int value, CUpointer_attribute attribute, CUdeviceptr pointer) {
  const uint64_t wide = value;
  return DRIVER(cuPointerSetAttribute)(&wide, attribute, pointer);
}
CUresult DestroyStream(Last<CUstream> stream) { return DRIVER(cuStreamDestroy)(stream.handle); }
CUresult DestroyEvent(Last<CUevent> event) { return DRIVER(cuEventDestroy)(event.handle); }

CUresult LoadModule(CUmodule* module) {
  if (modules >= kMostModules) return CUDA_ERROR_OUT_OF_MEMORY;
  const CUresult status = DRIVER(cuModuleLoadData)(module, kModule);
  modules += status == CUDA_SUCCESS;
  return status;
}

CUresult Launch(CUfunction function, unsigned grid, unsigned block, CUstream stream, CUdeviceptr values,
                unsigned count) {
  if (grid > kMostGrid) return CUDA_ERROR_INVALID_VALUE;
  void* parameters[] = {&values, &count};
  return DRIVER(cuLaunchKernel)(function, grid, 1, 1, block, 1, 1, 0, stream, parameters, nullptr);
}

#define BIND(name, function)             \
  exports.Set(name, Napi::Function::New( \
                        env, [](const Napi::CallbackInfo& info) { return Call(info, function); }, name))
#define BIND_DRIVER(name) BIND(#name, DRIVER(name))
#define BIND_RUNTIME(name) BIND(#name, &::name)

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  BIND_DRIVER(cuInit);
  BIND_DRIVER(cuDriverGetVersion);
  BIND_DRIVER(cuGetErrorName);
  BIND_DRIVER(cuGetErrorString);
  BIND_DRIVER(cuDeviceGet);
  BIND_DRIVER(cuDeviceGetCount);
  BIND_DRIVER(cuDeviceGetAttribute);
  BIND_DRIVER(cuDeviceTotalMem);
  BIND_DRIVER(cuDeviceComputeCapability);
  BIND_DRIVER(cuCtxGetCurrent);
  BIND_DRIVER(cuCtxGetApiVersion);
  BIND_DRIVER(cuCtxGetLimit);
  BIND_DRIVER(cuCtxSynchronize);
  BIND_DRIVER(cuMemGetInfo);
  BIND_DRIVER(cuMemGetAddressRange);
  BIND_DRIVER(cuMemcpyDtoD);
  BIND_DRIVER(cuMemsetD8);
  BIND_DRIVER(cuMemsetD32);
  BIND_DRIVER(cuStreamCreate);
  BIND_DRIVER(cuStreamQuery);
  BIND_DRIVER(cuStreamSynchronize);
  BIND_DRIVER(cuEventCreate);
  BIND_DRIVER(cuEventRecord);
  BIND_DRIVER(cuEventQuery);
  BIND_DRIVER(cuEventElapsedTime);
  BIND_DRIVER(cuModuleGetFunction);
  BIND_DRIVER(cuFuncGetAttribute);
  BIND_DRIVER(cuGLInit);
  BIND("cuMemAlloc", Allocate);
  BIND("cuMemFree", Free);
  BIND("cuMemcpyHtoD", Upload);
  BIND("cuMemcpyDtoH", Download);
  BIND("cuPointerSetAttribute", SetAttribute);
  BIND("cuStreamDestroy", DestroyStream);
  BIND("cuEventDestroy", DestroyEvent);
  BIND("cuModuleLoadData", LoadModule);
  BIND("cuLaunchKernel", Launch);
  BIND_RUNTIME(cudaRuntimeGetVersion);
  BIND_RUNTIME(cudaGetDeviceCount);
  BIND_RUNTIME(cudaGetDevice);
  BIND_RUNTIME(cudaDeviceGetAttribute);
  BIND_RUNTIME(cudaDeviceSynchronize);
  BIND_RUNTIME(cudaGetLastError);
  BIND_RUNTIME(cudaMemset);
  BIND_RUNTIME(cudaGLUnregisterBufferObject);
  return exports;
}

}  // namespace

NODE_API_MODULE(thin_cuda, Init)
