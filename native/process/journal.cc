#include "process/journal.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cstring>

#include "probe.h"

namespace probe {

Journal* journal = nullptr;

namespace {

Journal* mapped = nullptr;

// mapJournal(descriptor, bytes): ArrayBuffer. A mapping outlives whatever the addon does to descriptors.
Napi::Value Map(const Napi::CallbackInfo& info) {
  const int descriptor = info[0].As<Napi::Number>();
  const size_t bytes = info[1].As<Napi::Number>().Uint32Value();
  const size_t page = getpagesize();
  // Dead pages on both sides stop an overrun of a neighbouring mapping before it gets here.
  char* area =
      static_cast<char*>(mmap(nullptr, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  void* memory = area == MAP_FAILED ? MAP_FAILED
                                    : mmap(area + page, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                                           descriptor, 0);
  if (memory == MAP_FAILED) {
    Napi::Error::New(info.Env(), std::string("Cannot map the journal: ") + strerror(errno))
        .ThrowAsJavaScriptException();
    return {};
  }
  close(descriptor);
  // A child that is stuck in the addon cannot notice that the supervisor has gone.
  prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
  mapped = static_cast<Journal*>(memory);
  return Napi::ArrayBuffer::New(info.Env(), memory, bytes);
}

// ownJournal(owned)
void Own(const Napi::CallbackInfo& info) { journal = info[0].ToBoolean() ? mapped : nullptr; }

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("mapJournal", Napi::Function::New<Map>(env));
  exports.Set("ownJournal", Napi::Function::New<Own>(env));
}

const Part part(Export);

}  // namespace
}  // namespace probe
