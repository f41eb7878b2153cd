#include "napi/trace.h"

#include <cstdio>

#include "memory/heap.h"
#include "napi/natives.h"
#include "probe.h"
#include "process/journal.h"
#include "process/modules.h"

namespace probe::trace {

thread_local bool active = false;

namespace {

constexpr int kFirstPart = 64;
constexpr int kMostNodes = 256;
constexpr int kMostScopes = 32;
// The first questions give the signature, and the last ones explain a crash.
constexpr size_t kKeptStart = kTraceBytes / 8, kLongest = kTraceBytes / 4;

struct Node {
  napi_value value;
  int number;
};

Node nodes[kMostNodes];
int node_count, next_part, scope_count;
int scopes[kMostScopes];
napi_ref callers_arguments;
bool positional, with_callers;

void Add(napi_value value, int number) {
  if (node_count < kMostNodes) nodes[node_count++] = {value, number};
}

// The one argument of the caller that is this very value.
int FindAmongCallers(napi_env env, napi_value value) {
  napi_value list, candidate;
  uint32_t length = 0;
  if (napi_get_reference_value(env, callers_arguments, &list) != napi_ok) return kOther;
  napi_get_array_length(env, list, &length);
  int found = kOther;
  for (uint32_t index = 0; index < length && index + 1 < kFirstPart; index++) {
    bool same = false;
    if (napi_get_element(env, list, index, &candidate) == napi_ok)
      napi_strict_equals(env, candidate, value, &same);
    if (same && found != kOther) return kOther;
    if (same) found = index + 1;
  }
  return found;
}

// Node gives one handle for all missing arguments. Reading past the end of a list gives each its own.
void MakeDistinct(napi_env env, size_t index, napi_value& missing) {
  napi_value list, own;
  if (napi_get_reference_value(env, callers_arguments, &list) == napi_ok &&
      napi_get_element(env, list, index, &own) == napi_ok)
    missing = own;
}

// beginTrace(args, positional, withCallers)
void Begin(const Napi::CallbackInfo& info) {
  if (!journal || active) return;
  napi_create_reference(info.Env(), info[0], 1, &callers_arguments);
  positional = info[1].ToBoolean();
  with_callers = info[2].ToBoolean();
  node_count = scope_count = journal->trace_length = 0;
  next_part = kFirstPart;
  active = true;
}

// endTrace()
void End(const Napi::CallbackInfo& info) {
  if (active) napi_delete_reference(info.Env(), callers_arguments);
  active = false;
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("beginTrace", Napi::Function::New<Begin>(env));
  exports.Set("endTrace", Napi::Function::New<End>(env));
}

const Part part(Export);

}  // namespace

int NodeOf(napi_value value) {
  for (int index = node_count; index--;) {
    if (nodes[index].value == value) return nodes[index].number;
  }
  return kOther;
}

int AddPart(napi_value value) {
  Add(value, next_part);
  return next_part++;
}

void Write(const char* function, int node, napi_status status, long answer, const char* key) {
  uint32_t& length = journal->trace_length;
  if (length > kLongest) {
    for (length = kKeptStart; length > 0 && journal->trace[length - 1] != '\n';) length--;
  }
  char* line = journal->trace + length;
  const int size = snprintf(line, 256, "%s %d %d %ld %.64s\n", function, node, status, answer, key);
  for (int at = 0; at < size - 1; at++) {
    if (line[at] == '\n') line[at] = ' ';
  }
  length += size;
}

bool HasCallers() { return with_callers; }

void WriteCallers(void* caller) {
  heap::Stack stack;
  if (!with_callers || !heap::Capture(reinterpret_cast<uintptr_t>(caller), heap::Through::kRuntime, stack))
    return;
  // Six offsets fit in a line's key.
  char text[256];
  const uintptr_t bias = ModuleAt(stack.returns[0]).bias;
  int length = 0;
  for (size_t at = 0; at < stack.count && at < 6 && ModuleAt(stack.returns[at]).bias == bias; at++)
    length +=
        snprintf(text + length, sizeof text - length, at ? " %zu" : "%zu", stack.returns[at] - 1 - bias);
  Write("callers", kOther, napi_ok, 0, text);
}

void Arguments(napi_env env, napi_callback_info info, size_t count, napi_value* argv,
               const napi_value* self) {
  if (NativeDepth() > 1) return;
  size_t given = 0;
  napi_get_cb_info(env, info, &given, nullptr, nullptr, nullptr);
  if (argv) node_count = scope_count = 0;
  if (self && positional) Add(*self, 0);
  for (size_t index = 0; argv && index < count && index + 1 < kFirstPart; index++) {
    if (positional) {
      if (index >= given) MakeDistinct(env, index, argv[index]);
      Add(argv[index], index + 1);
    } else if (index < given) {
      Add(argv[index], FindAmongCallers(env, argv[index]));
    }
  }
  if (argv && positional) Write("napi_get_cb_info", kOther, napi_ok, count);
}

void OpenScope() {
  if (scope_count < kMostScopes) scopes[scope_count] = node_count;
  scope_count++;
}

void CloseScope() {
  if (scope_count == 0 || --scope_count >= kMostScopes) return;
  // The arguments outlive every scope.
  while (node_count > scopes[scope_count] && nodes[node_count - 1].number >= kFirstPart) node_count--;
}

}  // namespace probe::trace
