// Follows the supervisor's plan, and reports the blocks that this process is the first to reach.
#include "coverage/coverage.h"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <string>
#include <vector>

#include "coverage/code.h"
#include "coverage/trap.h"
#include "crash/crash.h"
#include "probe.h"
#include "process/fork.h"
#include "process/journal.h"
#include "process/modules.h"

namespace probe::coverage {
namespace {

static_assert(sizeof(Plan) == 32 << 20 && sizeof(Slot) == 128 << 10);
constexpr int kKeyViolation = 4;
// Mirrors WORD.entry in src/protocol/journal-layout.ts.
constexpr size_t kEntryWord = 6;

const Plan* plan;
Slot* slot;
Code codes[kMostBinaries];
std::atomic<size_t> code_count{0};
// Each is opened at most once.
bool is_tried[kMostBinaries];
// Until its turn a child must leave the slot alone: the one before it is still writing there.
bool recording, stopped;
bool covers_loading;
uint32_t fresh;

// For signal handlers too. No other handler runs on the thread that holds it, and that thread may take it
// again.
class Lock {
 public:
  Lock() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &mask_);
    const long self = syscall(SYS_gettid);
    nested_ = holder_ == self;
    for (long none = 0; !nested_ && !holder_.compare_exchange_weak(none, self); none = 0) sched_yield();
  }

  ~Lock() {
    if (!nested_) holder_ = 0;
    pthread_sigmask(SIG_SETMASK, &mask_, nullptr);
  }

 private:
  static inline std::atomic<long> holder_{0};
  sigset_t mask_;
  bool nested_;
};

Code* CodeAt(uintptr_t address) {
  for (size_t index = 0; index < code_count; index++) {
    if (codes[index].Holds(address)) return &codes[index];
  }
  return nullptr;
}

// The count moves last, so a child that dies here leaves no half of a hit.
void Report(const Code& code, uintptr_t address) {
  const uint32_t count = slot->count;
  const auto* words = reinterpret_cast<const uint32_t*>(journal);
  const uint16_t entry = words ? words[kEntryWord] : 0;
  slot->hits[count % kSlotHits] = {static_cast<uint32_t>(address - code.bias()), code.index(), entry};
  __atomic_store_n(&slot->count, count + 1, __ATOMIC_RELEASE);
  fresh++;
}

// Async-signal-safe.
bool Resume(Fault& fault) {
  if (fault.signal == SIGSEGV && fault.code == kKeyViolation) {
    Code* code = CodeAt(fault.address);
    if (!code) return false;
    const Lock lock;
    code->Reveal(fault.address);
    return true;
  }
  const uintptr_t address = fault.instruction - kTrapAdvance;
  Code* code = fault.signal == SIGTRAP && fault.code == kTrapCode ? CodeAt(address) : nullptr;
  if (!code || !code->WasArmed(address)) return false;
  const Lock lock;
  if (code->Disarm(address) && recording) Report(*code, address);
  fault.instruction = address;
  return true;
}

struct Loaded {
  std::string path;
  uintptr_t bias;
  struct stat file;
};

// The supervisor may describe a binary before or after it loads.
std::vector<Loaded>& loaded = *new std::vector<Loaded>();

int NoteModule(dl_phdr_info* module, size_t, void*) {
  Loaded found{module->dlpi_name, module->dlpi_addr, {}};
  const bool is_target = covers_loading || IsTargetAddress(reinterpret_cast<uintptr_t>(module->dlpi_phdr));
  if (is_target && stat(module->dlpi_name, &found.file) == 0) loaded.push_back(found);
  return 0;
}

bool Describes(const Binary& binary, const struct stat& file) {
  const uint64_t modified = file.st_mtim.tv_sec * UINT64_C(1'000'000'000) + file.st_mtim.tv_nsec;
  return binary.inode == file.st_ino && binary.device == file.st_dev && binary.modified == modified;
}

void Follow() {
  if (stopped || !OwnsSignal(SIGTRAP)) return;
  const Lock lock;
  for (size_t index = 0; index < kMostBinaries && plan->binaries[index].inode; index++) {
    for (const Loaded& module : loaded) {
      if (is_tried[index] || !Describes(plan->binaries[index], module.file)) continue;
      is_tried[index] = true;
      if (codes[code_count].Open(module.path.c_str(), module.bias, plan->binaries[index], index))
        code_count++;
    }
  }
  for (size_t index = 0; index < code_count && !stopped; index++) codes[index].Follow(*plan);
}

void Adopt() {
  loaded.clear();
  dl_iterate_phdr(NoteModule, nullptr);
  if (recording) Follow();
}

// startCoverage(descriptor, slot): the count of first hits, or undefined where there is no coverage.
Napi::Value Start(const Napi::CallbackInfo& info) {
  const Napi::Env env = info.Env();
  if (!plan) {
    const int descriptor = info[0].As<Napi::Number>();
    const size_t offset = sizeof(Plan) + info[1].As<Napi::Number>().Uint32Value() * sizeof(Slot);
    struct stat file;
    void *shared = MAP_FAILED, *own = MAP_FAILED;
    if (fstat(descriptor, &file) == 0 && offset + sizeof(Slot) <= size_t(file.st_size)) {
      shared = mmap(nullptr, sizeof(Plan), PROT_READ, MAP_SHARED, descriptor, 0);
      own = mmap(nullptr, sizeof(Slot), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, offset);
    }
    // A random argument must not find it.
    close(descriptor);
    if (shared == MAP_FAILED || own == MAP_FAILED) return env.Undefined();
    plan = static_cast<Plan*>(shared);
    slot = static_cast<Slot*>(own);
    KeepSignals();
    AddResumer(Resume);
    AfterAdoption(Adopt);
    BeforeEachFork(Follow);
    Adopt();
  }
  return Napi::Uint32Array::New(env, 1, Napi::ArrayBuffer::New(env, &fresh, sizeof fresh), 0);
}

// syncCoverage()
void Sync(const Napi::CallbackInfo&) {
  recording = true;
  Follow();
}

// lastHits(count): each block as one number, with its binary's index above its address.
Napi::Value LastHits(const Napi::CallbackInfo& info) {
  const uint32_t count = info[0].As<Napi::Number>(), end = slot->count;
  Napi::Array blocks = Napi::Array::New(info.Env(), count);
  for (uint32_t at = 0; at < count; at++) {
    const auto hit = slot->hits[(end - count + at) % kSlotHits];
    blocks[at] = static_cast<double>(uint64_t{hit.binary} << 32 | hit.address);
  }
  return blocks;
}

// rearm(blocks): in this process only. Gives how many of them had lost their breakpoints.
Napi::Value Rearm(const Napi::CallbackInfo& info) {
  const auto blocks = info[0].As<Napi::Array>();
  Follow();
  uint32_t count = 0;
  for (uint32_t at = 0; at < blocks.Length() && !stopped && OwnsSignal(SIGTRAP); at++) {
    const uint64_t block = blocks.Get(at).As<Napi::Number>().Int64Value();
    const Lock lock;
    for (size_t index = 0; index < code_count; index++) {
      Code& code = codes[index];
      count += code.index() == block >> 32 && code.Rearm(code.bias() + static_cast<uint32_t>(block));
    }
  }
  return Napi::Number::New(info.Env(), count);
}

// Node runs an addon's initialiser right after `dlopen`, which is before the addon can be adopted.
void* OpenAndArm(const char* path, int flags) {
  void* handle = dlopen(path, flags);
  if (handle) Adopt();
  return handle;
}

// coverLoading()
void CoverLoading(const Napi::CallbackInfo&) {
  recording = covers_loading = true;
  // An addon's own calls stay as they are, since the caller decides where `dlopen` looks.
  HookHostImport("dlopen", reinterpret_cast<void*>(OpenAndArm));
}

// stopCoverage()
void StopFromJavaScript(const Napi::CallbackInfo&) { Stop(); }

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("startCoverage", Napi::Function::New<Start>(env));
  exports.Set("syncCoverage", Napi::Function::New<Sync>(env));
  exports.Set("lastHits", Napi::Function::New<LastHits>(env));
  exports.Set("rearm", Napi::Function::New<Rearm>(env));
  exports.Set("coverLoading", Napi::Function::New<CoverLoading>(env));
  exports.Set("stopCoverage", Napi::Function::New<StopFromJavaScript>(env));
}

const Part part(Export);

}  // namespace

void Stop() {
  const Lock lock;
  stopped = true;
  for (size_t index = 0; index < code_count; index++) codes[index].Restore();
}

}  // namespace probe::coverage
