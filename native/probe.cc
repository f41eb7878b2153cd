#include "probe.h"

#include <vector>

namespace {

std::vector<probe::Exporter>& Exporters() {
  static std::vector<probe::Exporter> exporters;
  return exporters;
}

Napi::Object Init(Napi::Env env, Napi::Object exports) {
  for (const probe::Exporter exporter : Exporters()) exporter(env, exports);
  return exports;
}

}  // namespace

probe::Part::Part(Exporter exporter) { Exporters().push_back(exporter); }

NODE_API_MODULE(binding_fuzz, Init)
