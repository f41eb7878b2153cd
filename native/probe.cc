#include "probe.h"

static Napi::Object Init(Napi::Env env, Napi::Object exports) {
  probe::ExportSandbox(env, exports);
  return exports;
}

NODE_API_MODULE(probe, Init)
