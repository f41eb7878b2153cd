// The parts of the probe. Each adds its functions to the module's exports.
#pragma once

#include <napi.h>

namespace probe {

void ExportSandbox(Napi::Env env, Napi::Object exports);

}  // namespace probe
