// The probe is made of parts. Each adds its functions to the module's exports.
#pragma once

#include <napi.h>

namespace probe {

using Exporter = void (*)(Napi::Env env, Napi::Object exports);

// One line at file scope registers a part: `const Part part(Export);`
struct Part {
  explicit Part(Exporter exporter);
};

}  // namespace probe
