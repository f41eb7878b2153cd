// Knows which of the addon's functions is running, also when JavaScript wraps it.
#pragma once

#include <node_api.h>

namespace probe {

// Both give null when there is none, or it has no name. Async-signal-safe.
const char* RunningNative();
const char* LastNative();

// How many of the addon's functions are running on this thread.
int NativeDepth();

void HookNatives();

// The `data` that the addon gave for a function, from what Node holds.
void* OwnData(void* data);

// Names a function after the property that it is stored in, if it has just been made.
void NameNative(napi_value function, const char* name);
bool IsUnnamedNative(napi_value function);

}  // namespace probe
