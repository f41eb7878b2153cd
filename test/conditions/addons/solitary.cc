// Keeps a handle in a static variable, which is sound for an addon of one thread. Unless FIXED, it claims to
// be made for workers.
#include <node.h>

using namespace v8;

static Persistent<Object>* shared;

static void Settings(const FunctionCallbackInfo<Value>& info) {
  static Isolate* owner = info.GetIsolate();
  if (owner != info.GetIsolate()) abort();
  if (!shared) shared = new Persistent<Object>(owner, Object::New(owner));
  info.GetReturnValue().Set(shared->Get(owner));
}

#if FIXED
static void Init(Local<Object> exports, Local<Value>, void*) {
  NODE_SET_METHOD(exports, "settings", Settings);
}
NODE_MODULE(solitary, Init)
#else
NODE_MODULE_INIT() { NODE_SET_METHOD(exports, "settings", Settings); }
#endif
