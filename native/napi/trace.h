// Writes what the addon asks Node-API about its arguments, a line for each question:
// `<function> <node> <status> <answer> <key>`. src/protocol/trace.ts reads it.
//
// A node is a value that came from the caller: 0 is `this`, n + 1 is argument n, and each property that is
// read gets the next number from kFirstPart on. -1 is any other value.
#pragma once

#include <node_api.h>

namespace probe::trace {

constexpr int kOther = -1;

// Set on the calling thread alone, and only during a traced call.
[[gnu::tls_model("initial-exec")]] extern thread_local bool active;

int NodeOf(napi_value value);
int AddPart(napi_value value);
void Write(const char* function, int node, napi_status status, long answer = 0, const char* key = "");

// Whether the trace says which code asked, as that of a replayed call does.
bool HasCallers();

// If the trace is to have them, adds a line with the addon's frames outwards from this return address.
void WriteCallers(void* caller);

// The addon has fetched `count` arguments.
void Arguments(napi_env env, napi_callback_info info, size_t count, napi_value* argv, const napi_value* self);

// A closed scope's handles are used again for other values.
void OpenScope();
void CloseScope();

}  // namespace probe::trace
