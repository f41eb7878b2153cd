// An addon that is one function, which commits the fault that $FAULT names.
#include <assert.h>
#include <fcntl.h>
#include <node.h>
#include <node_api.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstring>
#include <map>
#include <stdexcept>
#include <string>
#include <vector>

void V8_Fatal(const char* format, ...);
extern "C" void frobnicate_v2();

namespace {

volatile size_t zero = 0;
template <typename T>
T Opaque(T value) {
  volatile T copy = value;
  return copy;
}

int Pong(int depth);
int Ping(int depth) { return zero ? 0 : Pong(depth + 1) + 1; }
int Pong(int depth) { return zero ? 0 : Ping(depth + 1) + 1; }

struct Shape {
  Shape() { Opaque(this)->Area(); }
  virtual void Area() = 0;
};
struct Square : Shape {
  void Area() override {}
};

using Env = napi_env;
const std::map<std::string, void (*)(Env)> kFaults = {
    {"null-read", [](Env) { zero = *Opaque<int*>(nullptr); }},
    {"null-field-write", [](Env) { Opaque<int*>(nullptr)[6] = 1; }},
    {"null-in-libc", [](Env) { zero = strlen(Opaque<char*>(nullptr)); }},
    {"wild-read", [](Env) { zero = *Opaque(reinterpret_cast<int*>(0x1234567000)); }},
    {"non-canonical", [](Env) { zero = *Opaque(reinterpret_cast<int*>(0xdeadbeefdeadbeef)); }},
    {"read-only-write", [](Env) { *Opaque(const_cast<char*>("text")) = 1; }},
    {"truncated-mapping",
     [](Env) {
       zero = *static_cast<char*>(mmap(nullptr, 1, PROT_READ, MAP_SHARED, memfd_create("", 0), 0));
     }},
    {"division", [](Env) { zero = Opaque(7) / zero; }},
    {"trap", [](Env) { __builtin_trap(); }},
    {"breakpoint", [](Env) { asm("int3"); }},
    {"abort", [](Env) { abort(); }},
    {"exit-zero", [](Env) { exit(0); }},
    {"exit-three", [](Env) { fputs("cannot continue\n", stderr), exit(3); }},
    {"unresolved-symbol", [](Env) { frobnicate_v2(); }},
    {"recursion", [](Env) { Ping(0); }},
    {"glibc-assert", [](Env env) { assert(napi_get_undefined(env, nullptr) == napi_ok); }},
    {"glibc-assert-after-noise",
     [](Env) { fputs("FATAL ERROR: only a log line\nworking", stderr), assert(zero > 3); }},
    {"libstdcxx-assert", [](Env) { zero = std::vector<int>(1)[Opaque(5)]; }},
    {"node-check",
     [](Env env) {
       for (int i = 0; i < 2; i++) napi_add_env_cleanup_hook(env, free, nullptr);
     }},
    {"uncaught-out-of-range", [](Env) { zero = std::vector<int>(1).at(Opaque(5)); }},
    {"uncaught-int", [](Env) { throw 1; }},
    {"uncaught-bad-alloc", [](Env) { Opaque(new char[Opaque(1ul << 60)]); }},
    {"terminate", [](Env) { std::terminate(); }},
    {"pure-virtual", [](Env) { Square(); }},
    {"napi-fatal",
     [](Env) {
       napi_fatal_error("Error::New", NAPI_AUTO_LENGTH, "napi_get_last_error_info", NAPI_AUTO_LENGTH);
     }},
    {"v8-empty-maybe", [](Env) { v8::MaybeLocal<v8::Value>().ToLocalChecked(); }},
    {"v8-check", [](Env) { V8_Fatal("Check failed: %s.", "length <= kMaxLength"); }},
    {"double-free",
     [](Env) {
       void* block = malloc(8);
       free(Opaque(block));
       free(Opaque(block));
     }},
    {"invalid-free", [](Env) { free(Opaque(static_cast<char*>(calloc(64, 1)) + 1)); }},
    {"stack-smashing",
     [](Env) {
       char name[8];
       memset(Opaque(name), 0, Opaque(17));
     }},
    {"fortify",
     [](Env) {
       char name[8];
       __builtin___memset_chk(name, 0, Opaque(64), sizeof name);
     }},
};

}  // namespace

NAPI_MODULE_INIT() {
  napi_callback commit = [](Env env, napi_callback_info) -> napi_value {
    kFaults.at(getenv("FAULT"))(env);
    return nullptr;
  };
  napi_create_function(env, nullptr, 0, commit, nullptr, &exports);
  return exports;
}
