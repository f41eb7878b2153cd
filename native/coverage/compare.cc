// Records what the target compares through the C and C++ libraries. Each hook ends in a tail call, so a fault
// in the real function has the stack that it would have without us.
#include <dlfcn.h>
#include <strings.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>

#include "probe.h"
#include "process/modules.h"

namespace probe {
namespace {

// Mirrors src/child/coverage.ts.
constexpr size_t kMostPairs = 128, kOperandBytes = 63;
// A loop that compares thousands of times must leave room for the code after it.
constexpr size_t kPairsOfOneCaller = 48;
constexpr uintptr_t kPage = 4096;

struct Operand {
  uint8_t length;
  char bytes[kOperandBytes];
};

struct {
  uint32_t on;
  std::atomic<uint32_t> count;
  Operand pairs[kMostPairs][2];
} table;

uint16_t callers[kMostPairs];

// The kernel reads the mask before it looks at the mode, so the error tells whether the page can be read.
bool IsReadable(uintptr_t page) {
  const int error = errno;
  const bool readable = page && syscall(SYS_rt_sigprocmask, -1, page, nullptr, 8) != 0 && errno == EINVAL;
  errno = error;
  return readable;
}

enum class Kind { kBytes, kText };

struct Source {
  const void* start;
  size_t limit;
  Kind kind;
};

// The real function may stop at the first difference, or fault, so no page is taken for granted.
Operand Copy(const Source& source) {
  Operand operand{};
  for (auto at = reinterpret_cast<uintptr_t>(source.start);
       operand.length < std::min(source.limit, kOperandBytes); at++) {
    if ((operand.length == 0 || at % kPage == 0) && !IsReadable(at & -kPage)) break;
    const char byte = *reinterpret_cast<const char*>(at);
    if (byte == 0 && source.kind == Kind::kText) break;
    operand.bytes[operand.length++] = byte;
  }
  return operand;
}

[[gnu::noinline]] void Record(void* return_address, Source left, Source right) {
  // Only its place in the page is the same from run to run.
  const uint16_t caller = reinterpret_cast<uintptr_t>(return_address) % kPage;
  const size_t count = table.count;
  if (count >= kMostPairs || size_t(std::count(callers, callers + count, caller)) >= kPairsOfOneCaller)
    return;
  const Operand pair[2] = {Copy(left), Copy(right)};
  if (memcmp(&pair[0], &pair[1], sizeof(Operand)) == 0) return;
  const size_t slot = table.count++;
  if (slot >= kMostPairs) return;
  callers[slot] = caller;
  memcpy(table.pairs[slot], pair, sizeof pair);
}

Source Bytes(const void* start, size_t limit) { return {start, limit, Kind::kBytes}; }
Source Text(const void* start, size_t limit = SIZE_MAX) { return {start, limit, Kind::kText}; }

#define RECORD(left, right) \
  if (__builtin_expect(table.on, 0)) Record(__builtin_return_address(0), left, right)

template <int (*real)(const void*, const void*, size_t)>
int CompareBytes(const void* left, const void* right, size_t length) {
  RECORD(Bytes(left, length), Bytes(right, length));
  return real(left, right, length);
}

template <int (*real)(const char*, const char*)>
int CompareTexts(const char* left, const char* right) {
  RECORD(Text(left), Text(right));
  return real(left, right);
}

template <int (*real)(const char*, const char*, size_t)>
int ComparePrefixes(const char* left, const char* right, size_t length) {
  RECORD(Text(left, length), Text(right, length));
  return real(left, right, length);
}

const char* FindText(const char* haystack, const char* needle) {
  RECORD(Text(haystack), Text(needle));
  return strstr(haystack, needle);
}

const void* FindBytes(const void* haystack, size_t length, const void* needle, size_t needle_length) {
  RECORD(Bytes(haystack, length), Bytes(needle, needle_length));
  return memmem(haystack, length, needle, needle_length);
}

// Under both ABIs of libstdc++, a std::string starts with the address of its text.
Source String(const void* string) {
  const bool readable = IsReadable(reinterpret_cast<uintptr_t>(string) & -kPage);
  return Text(readable ? *static_cast<const char* const*>(string) : nullptr);
}

template <int abi, bool with_string>
struct StringCompare {
  static inline int (*real)(const void*, const void*);

  static int Call(const void* self, const void* other) {
    RECORD(String(self), with_string ? String(other) : Text(other));
    return real(self, other);
  }

  static void Hook(const char* name) {
    real = reinterpret_cast<decltype(real)>(dlsym(RTLD_DEFAULT, name));
    if (real) HookImport(Scope::kTarget, name, reinterpret_cast<void*>(Call));
  }
};

template <typename Function>
void Hook(const char* name, Function* hook) {
  HookImport(Scope::kTarget, name, reinterpret_cast<void*>(hook));
}

// hookComparisons(): ArrayBuffer, the table.
Napi::Value HookAll(const Napi::CallbackInfo& info) {
  Hook("memcmp", CompareBytes<memcmp>);
  Hook("bcmp", CompareBytes<bcmp>);
  Hook("strcmp", CompareTexts<strcmp>);
  Hook("strcasecmp", CompareTexts<strcasecmp>);
  Hook("strncmp", ComparePrefixes<strncmp>);
  Hook("strncasecmp", ComparePrefixes<strncasecmp>);
  Hook("strstr", FindText);
  Hook("memmem", FindBytes);
  StringCompare<11, false>::Hook("_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE7compareEPKc");
  StringCompare<11, true>::Hook("_ZNKSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEE7compareERKS4_");
  StringCompare<98, false>::Hook("_ZNKSs7compareEPKc");
  StringCompare<98, true>::Hook("_ZNKSs7compareERKSs");
  return Napi::ArrayBuffer::New(info.Env(), &table, sizeof table);
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("hookComparisons", Napi::Function::New<HookAll>(env));
}

const Part part(Export);

}  // namespace
}  // namespace probe
