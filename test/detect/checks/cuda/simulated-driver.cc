// Stands in for the driver, CUPTI and NVRTC where there is no GPU, as far as test/gpu/fixture/driver.cc uses
// them. Like the real ones it needs cuInit and a current context, checks device memory, and follows any
// handle.
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <string>

namespace {

enum {
  kInvalidValue = 1,
  kNotInitialised = 3,
  kNoDevice = 101,
  kNoContext = 201,
  kBadPtx = 218,
  kBadHandle = 400,
  kNotFound = 500,
  kIllegalAddress = 700
};

struct Object {
  volatile int is_live;
  std::string text;
};

struct Report {
  int after;
  const char* function;
  void* arguments;
  int* status;
  const char* symbol;
  void* context;
  uint32_t context_id;
  uint64_t* note;
};

void (*subscriber)(void*, int, uint32_t, const Report*);
bool is_muted[1024], is_initialised;
int sticky;
Object primary{1};
thread_local Object *current, *pushed;
std::map<uintptr_t, size_t> blocks;

bool Holds(uintptr_t address, size_t count) {
  auto block = blocks.upper_bound(address);
  return block != blocks.begin() && count <= (--block)->second &&
         address - block->first <= block->second - count;
}

int Ready() { return !is_initialised ? kNotInitialised : !current ? kNoContext : sticky; }

// The arguments lie in a struct, which the subscriber may change before the call.
template <typename Arguments, typename Body>
int Call(uint32_t id, const char* name, Arguments arguments, Body body) {
  int status = 0;
  uint64_t note = 0;
  Report report{0, name, &arguments, &status, nullptr, current, 0, &note};
  if (subscriber && !is_muted[id]) subscriber(nullptr, 1, id, &report);
  status = body(arguments);
  report.after = 1;
  report.context = current;
  if (subscriber && !is_muted[id]) subscriber(nullptr, 1, id, &report);
  return status;
}

}  // namespace

#define LIST(...) __VA_ARGS__
// `in` holds the arguments.
#define API(name, parameters, fields, values, ...)                                  \
  extern "C" int name parameters {                                                  \
    struct Arguments {                                                              \
      LIST fields;                                                                  \
    };                                                                              \
    return Call(__LINE__, #name, Arguments{LIST values}, [](Arguments& in) -> int { \
      __VA_ARGS__;                                                                  \
      return 0;                                                                     \
    });                                                                             \
  }
#define API1(name, A, a, ...) API(name, (A a), (A a), (a), __VA_ARGS__)
#define API2(name, A, a, B, b, ...) API(name, (A a, B b), (A a; B b), (a, b), __VA_ARGS__)
#define API3(name, A, a, B, b, C, c, ...) API(name, (A a, B b, C c), (A a; B b; C c), (a, b, c), __VA_ARGS__)
#define REQUIRE(condition, status) \
  if (!(condition)) return status
#define READY \
  if (const int status = Ready()) return status

API1(cuInit, unsigned, flags, REQUIRE(!in.flags, kInvalidValue); is_initialised = true)
API2(cuDevicePrimaryCtxRetain, Object**, out, int, device, REQUIRE(is_initialised, kNotInitialised);
     REQUIRE(!in.device, kNoDevice); *in.out = &primary)
API1(cuCtxSetCurrent, Object*, context, current = in.context)
API2(cuMemAlloc_v2, uintptr_t*, out, size_t, bytes, READY;
     REQUIRE(in.bytes && in.bytes < 1 << 30, kInvalidValue);
     *in.out = reinterpret_cast<uintptr_t>(malloc(in.bytes)); blocks[*in.out] = in.bytes)
API1(cuMemFree_v2, uintptr_t, address, READY; REQUIRE(blocks.erase(in.address), kInvalidValue);
     free((void*)in.address))
API3(cuMemcpyHtoD_v2, uintptr_t, to, void*, from, size_t, count, READY;
     REQUIRE(in.from && Holds(in.to, in.count), kInvalidValue); memcpy((void*)in.to, in.from, in.count))
API3(cuMemcpyDtoH_v2, void*, to, uintptr_t, from, size_t, count, READY;
     REQUIRE(in.to && Holds(in.from, in.count), kInvalidValue); memcpy(in.to, (void*)in.from, in.count))
API3(cuMemsetD8_v2, uintptr_t, to, unsigned char, byte, size_t, count, READY;
     REQUIRE(Holds(in.to, in.count), kInvalidValue); memset((void*)in.to, in.byte, in.count))
API2(cuStreamCreate, Object**, out, unsigned, flags, READY; *in.out = new Object{1})
API1(cuStreamDestroy_v2, Object*, stream, READY; REQUIRE(in.stream, kBadHandle); in.stream->is_live = 0)
API1(cuStreamSynchronize, Object*, stream, READY;
     REQUIRE((uintptr_t)in.stream < 3 || in.stream->is_live, kBadHandle))
API2(cuModuleLoadData, Object**, out, const char*, image, READY;
     REQUIRE(strstr(in.image, ".entry "), kBadPtx); *in.out = new Object{1, in.image})
API3(cuModuleGetFunction, Object**, out, Object*, module, const char*, name, READY;
     REQUIRE(in.module->text.find(std::string(".entry ") + in.name + "(") != std::string::npos, kNotFound);
     *in.out = new Object{1, in.name})
API1(cuModuleUnload, Object*, module, READY; in.module->is_live = 0)
API(cuLaunchKernel,
    (Object * function, unsigned x, unsigned y, unsigned z, unsigned width, unsigned height, unsigned depth,
     unsigned shared, Object* stream, void** list),
    (Object * function; unsigned grid[3], block[3], shared; Object * stream; void** list),
    (function, {x, y, z}, {width, height, depth}, shared, stream, list), READY;
    const double threads = 1.0 * in.block[0] * in.block[1] * in.block[2];
    REQUIRE(in.grid[0] && in.grid[1] && in.grid[2] && threads > 0 && threads <= 1024 && in.shared < 49152,
            kInvalidValue);
    const bool stores = in.function->text == "fuzz_fill" && *(unsigned*)in.list[1] > 0;
    if (stores && !Holds(*(uintptr_t*)in.list[0], 1)) sticky = kIllegalAddress)

// The probe's own calls, which nobody observes.
extern "C" {
int cuDeviceGetName(char* name, int, int) { return strcpy(name, "Simulated GPU"), 0; }
int cuGetErrorName(int, const char** name) { return *name = "CUDA_ERROR", 0; }
int cuCtxPushCurrent_v2(Object* context) { return pushed = current, current = context, 0; }
int cuCtxPopCurrent_v2(Object**) { return current = pushed, 0; }
int cuCtxGetCurrent(Object** context) { return *context = current, 0; }
int cuCtxSynchronize() { return Ready(); }
int cuPointerGetAttribute() { return kInvalidValue; }
int cuDevicePrimaryCtxGetState() { return kInvalidValue; }
int cuDeviceGetAttribute() { return kInvalidValue; }
int cuStreamIsCapturing() { return kInvalidValue; }
int cuFuncGetParamInfo(Object* function, size_t index, size_t*, size_t* size) {
  return *size = index ? 4 : 8, function->text == "fuzz_fill" && index < 2 ? 0 : kInvalidValue;
}

int cuptiSubscribe(void**, decltype(subscriber) callback, void*) { return subscriber = callback, 0; }
int cuptiEnableDomain() { return 0; }
int cuptiEnableCallback(uint32_t enable, void*, int, uint32_t id) { return is_muted[id] = !enable, 0; }

int nvrtcCreateProgram(Object** out, const char* source) { return *out = new Object{1, source}, 0; }
int nvrtcDestroyProgram(Object** program) { return *program = nullptr, 0; }
int nvrtcGetPTXSize(Object* program, size_t* size) { return *size = program->text.size() + 1, 0; }
int nvrtcGetPTX(Object* program, char* text) { return strcpy(text, program->text.c_str()), 0; }
int nvrtcCompileProgram(Object* program) {
  const std::string source = program->text, mark = "__global__ void ";
  program->text = "// Generated by NVIDIA\n";
  for (size_t at = 0; (at = source.find(mark, at)) != source.npos; at++)
    program->text += ".entry " + source.substr(at + mark.size(), source.find('(', at) + 1 - at - mark.size());
  return source.empty() || source.find(mark) != source.npos ? 0 : 6;
}
}
