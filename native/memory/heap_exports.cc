// What JavaScript sees of the heap's detectors. src/detect/checks/memory/probe.ts describes each function.
#include <string>

#include "crash/crash.h"
#include "crash/record.h"
#include "memory/heap.h"
#include "memory/leak.h"
#include "probe.h"

namespace probe::heap {
namespace {

// Each allocation that is watched costs a walk of the stack. These keep the sum well below a second.
constexpr int kFillsInRun = 20'000;
constexpr int kTrackedInCheck = 200'000;
// Enough that some lie at addresses to which no old word points.
constexpr int kControlReferences = 2048;
constexpr const char* kResourceNames[] = {"memory", "references", "work", "holds", "descriptors", "threads"};

int Integer(const Napi::CallbackInfo& info, int index) { return info[index].As<Napi::Number>(); }

Napi::Value HookHeap(const Napi::CallbackInfo& info) {
  return Napi::Boolean::New(info.Env(), InstallHooks());
}

void GuardHeap(const Napi::CallbackInfo& info) {
  if (HasHooks()) BeginGuarding(info[0].ToBoolean() ? Side::kBefore : Side::kAfter, Integer(info, 1));
}

Napi::Value CheckHeap(const Napi::CallbackInfo& info) {
  return Napi::Number::New(info.Env(), CheckGuarded());
}

void RestHeap(const Napi::CallbackInfo&) {
  SetMode(Mode::kOff, 0);
  leak::Forget();
  ForgetSites();
}

Napi::Value FillHeap(const Napi::CallbackInfo& info) {
  SetFill(Integer(info, 0), Integer(info, 1), Integer(info, 2));
  SetMode(Mode::kFill, kFillsInRun);
  return Napi::Boolean::New(info.Env(), HasHooks());
}

Napi::Value HeapSites(const Napi::CallbackInfo& info) { return Napi::Number::New(info.Env(), SiteCount()); }

Napi::Value ListFilledSizes(const Napi::CallbackInfo& info) {
  auto list = Napi::Array::New(info.Env());
  for (const size_t size : FilledSizes()) list.Set(list.Length(), size);
  return list;
}

void TrackHeap(const Napi::CallbackInfo& info) {
  RestHeap(info);
  SetMode(Mode::kTrack, kTrackedInCheck);
}

void MarkLost(const Napi::CallbackInfo& info) {
  std::vector<uintptr_t> controls;
  for (int index = 0; index < kControlReferences; index++) {
    napi_ref reference;
    if (napi_create_reference(info.Env(), Napi::Object::New(info.Env()), 1, &reference) != napi_ok) return;
    controls.push_back(leak::Hide(reference));
  }
  // Node keeps references in a list, at whose ends they have fewer neighbours.
  leak::MarkLost({controls.begin() + 1, controls.end() - 1});
  for (const uintptr_t hidden : controls)
    napi_delete_reference(info.Env(), reinterpret_cast<napi_ref>(hidden - leak::Hide(nullptr)));
}

Napi::Value Holdings(const Napi::CallbackInfo& info) {
  auto list = Napi::Array::New(info.Env());
  for (const leak::Tally& tally : leak::Tallies()) {
    auto item = Napi::Object::New(info.Env());
    item.Set("resource", kResourceNames[static_cast<int>(tally.resource)]);
    item.Set("site", tally.site);
    item.Set("held", tally.held);
    item.Set("heldBytes", tally.held_bytes);
    item.Set("lost", tally.lost);
    item.Set("lostWithOthers", tally.lost_with_others);
    item.Set("lostBytes", tally.lost_bytes);
    const Site& site = SiteAt(tally.site);
    item.Set("isFromLibc", site.stack.is_from_libc);
    item.Set("isOfAsyncCall", leak::HasMadeWork(site.native));
    if (site.native) item.Set("native", site.native);
    list.Set(list.Length(), item);
  }
  return list;
}

void SiteVerdict(const Napi::CallbackInfo& info) {
  SetMode(Mode::kOff, 0);
  BeginVerdict(info[0].ToString().Utf8Value().c_str());
  const auto facts = info[1].As<Napi::Object>();
  const auto names = facts.GetPropertyNames();
  for (uint32_t index = 0; index < names.Length(); index++) {
    const std::string name = names.Get(index).ToString();
    record::Fact(name.c_str(), facts.Get(name).ToString().Utf8Value().c_str());
  }
  if (const int site = Integer(info, 2); site != kNoSite) SiteAt(site).stack.Record("allocated");
  EndVerdict();
}

void Export(Napi::Env env, Napi::Object exports) {
  exports.Set("hookHeap", Napi::Function::New<HookHeap>(env));
  exports.Set("guardHeap", Napi::Function::New<GuardHeap>(env));
  exports.Set("checkHeap", Napi::Function::New<CheckHeap>(env));
  exports.Set("restHeap", Napi::Function::New<RestHeap>(env));
  exports.Set("fillHeap", Napi::Function::New<FillHeap>(env));
  exports.Set("heapSites", Napi::Function::New<HeapSites>(env));
  exports.Set("filledSizes", Napi::Function::New<ListFilledSizes>(env));
  exports.Set("trackHeap", Napi::Function::New<TrackHeap>(env));
  exports.Set("markLost", Napi::Function::New<MarkLost>(env));
  exports.Set("holdings", Napi::Function::New<Holdings>(env));
  exports.Set("siteVerdict", Napi::Function::New<SiteVerdict>(env));
}

const Part part(Export);

}  // namespace
}  // namespace probe::heap
