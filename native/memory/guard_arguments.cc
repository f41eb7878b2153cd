// The memory of guarded ArrayBuffers. src/detect/checks/guarded-arguments/guarded-bytes.ts puts the views on
// it.
#include <signal.h>

#include <cstring>
#include <mutex>

#include "crash/crash.h"
#include "crash/record.h"
#include "memory/guard_pages.h"
#include "probe.h"

namespace probe {
namespace {

constexpr int kOnePageSlots = 4096;

// What a slot holds at present. JavaScript writes the first four words without a call.
struct Label {
  int32_t argument, view, view_offset, view_bytes;
  // The bytes before the view that are canaries too.
  int32_t prefix;
  int32_t detached;
};

GuardedPages pages;
Label* labels;
std::mutex lock;
thread_local int last_slot = kNoSlot;

// Async-signal-safe.
void WriteFacts(int slot, uintptr_t address) {
  const Label& label = labels[slot];
  record::Fact("offset", address - reinterpret_cast<uintptr_t>(pages[slot].start + label.view_offset));
  record::Fact("size", label.view_bytes);
  record::Fact("argument", label.argument);
  record::Fact("view", label.view);
}

// Async-signal-safe.
void Describe(const Fault& fault) {
  const int slot = fault.signal == SIGSEGV && fault.code > 0 ? pages.SlotAt(fault.address) : kNoSlot;
  if (slot == kNoSlot || fault.address == fault.instruction) return;
  const bool is_open = pages[slot].state == GuardedBlock::kOpen;
  record::Fact("detector", "guarded-arguments");
  record::Fact("fault", is_open ? "overrun" : labels[slot].detached ? "detached" : "collected");
  WriteFacts(slot, fault.address);
}

// The slot of a detached buffer is sealed at once, but may be another's only when this has run.
void Finalize(napi_env, void*, void* hint) {
  const std::lock_guard held(lock);
  pages.Close(static_cast<int>(reinterpret_cast<intptr_t>(hint)));
}

// argumentLabels(): Int32Array | undefined
Napi::Value Labels(const Napi::CallbackInfo& info) {
  static const bool ready = [] {
    AddDescriber(Describe);
    return pages.Reserve(kOnePageSlots) &&
           (labels = static_cast<Label*>(MapTable(pages.slots() * sizeof(Label))));
  }();
  if (!ready) return info.Env().Undefined();
  const size_t bytes = pages.slots() * sizeof(Label);
  return Napi::Int32Array::New(info.Env(), bytes / sizeof(int32_t),
                               Napi::ArrayBuffer::New(info.Env(), labels, bytes), 0);
}

// guardedBuffer(bytes, alignment, before, viewOffset, prefix): ArrayBuffer | undefined
Napi::Value Create(const Napi::CallbackInfo& info) {
  const auto number = [&](int index) { return info[index].As<Napi::Number>().Int32Value(); };
  std::unique_lock held(lock);
  const int slot = pages.Open(number(0), number(1), info[2].ToBoolean() ? Side::kBefore : Side::kAfter);
  held.unlock();
  if (slot == kNoSlot) return info.Env().Undefined();

  const GuardedBlock& block = pages[slot];
  const Label& label = labels[slot] = {-1, 0, number(3), 0, number(4), false};
  memset(block.start, 0, label.view_offset);
  memset(block.start + label.view_offset - label.prefix, kCanary, label.prefix);
  void* hint = reinterpret_cast<void*>(intptr_t{slot});
  napi_value buffer;
  if (napi_create_external_arraybuffer(info.Env(), block.start, block.size, Finalize, hint, &buffer) !=
      napi_ok)
    return info.Env().Undefined();
  last_slot = slot;
  return Napi::Value(info.Env(), buffer);
}

// lastGuardedSlot(): number
Napi::Value LastSlot(const Napi::CallbackInfo& info) { return Napi::Number::New(info.Env(), last_slot); }

// checkArgument(slot). On the hot path, so without the wrappers.
napi_value Check(napi_env env, napi_callback_info info) {
  size_t count = 1;
  napi_value argument;
  int32_t slot = 0;
  napi_get_cb_info(env, info, &count, &argument, nullptr, nullptr);
  napi_get_value_int32(env, argument, &slot);
  const GuardedBlock& block = pages[slot];
  if (block.state != GuardedBlock::kOpen) return nullptr;
  const unsigned char* view = block.start + labels[slot].view_offset;
  const unsigned char* damage = LastDamaged(view - labels[slot].prefix, view);
  if (!damage && !(damage = block.Damage())) return nullptr;
  BeginVerdict("guarded-arguments");
  record::Fact("fault", "canary");
  WriteFacts(slot, reinterpret_cast<uintptr_t>(damage));
  EndVerdict();
}

// detachGuarded(buffer, seal): boolean, false for a buffer that is not guarded.
Napi::Value Detach(const Napi::CallbackInfo& info) {
  auto buffer = info[0].As<Napi::ArrayBuffer>();
  const int slot = pages.SlotAt(reinterpret_cast<uintptr_t>(buffer.Data()));
  // An addon may have made an ArrayBuffer of its own over a part of ours.
  const bool is_ours = slot != kNoSlot && pages[slot].start == buffer.Data();
  if (is_ours) {
    labels[slot].detached = true;
    buffer.Detach();
    if (info[1].ToBoolean()) pages.Seal(slot);
  }
  return Napi::Boolean::New(info.Env(), is_ours);
}

void Export(Napi::Env env, Napi::Object exports) {
  napi_value check;
  napi_create_function(env, "checkArgument", NAPI_AUTO_LENGTH, Check, nullptr, &check);
  exports.Set("checkArgument", check);
  exports.Set("argumentLabels", Napi::Function::New<Labels>(env));
  exports.Set("guardedBuffer", Napi::Function::New<Create>(env));
  exports.Set("lastGuardedSlot", Napi::Function::New<LastSlot>(env));
  exports.Set("detachGuarded", Napi::Function::New<Detach>(env));
}

const Part part(Export);

}  // namespace
}  // namespace probe
