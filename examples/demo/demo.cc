// A small addon with the mistakes that real ones have. Each function works when it is called as intended.
#include <napi.h>

#include <cstdlib>
#include <memory>
#include <string>

// Sound: node-addon-api throws when an argument is no number.
Napi::Value Add(const Napi::CallbackInfo& info) {
  double sum = info[0].As<Napi::Number>().DoubleValue() + info[1].As<Napi::Number>().DoubleValue();
  return Napi::Number::New(info.Env(), sum);
}

// Divides by zero when `layout.rowsPerPage` is 0.
Napi::Value PageCount(const Napi::CallbackInfo& info) {
  auto options = info[0].As<Napi::Object>();
  uint32_t rows = options.Get("rows").As<Napi::Number>();
  uint32_t rows_per_page = options.Get("layout").As<Napi::Object>().Get("rowsPerPage").As<Napi::Number>();
  return Napi::Number::New(info.Env(), (rows + rows_per_page - 1) / rows_per_page);
}

// Lets std::invalid_argument escape when the text is no number.
Napi::Value ParsePort(const Napi::CallbackInfo& info) {
  std::string text = info[0].As<Napi::String>();
  return Napi::Number::New(info.Env(), std::stoi(text.substr(0, 5)));
}

// `next()` uses the null pointer that `close()` leaves.
class Cursor : public Napi::ObjectWrap<Cursor> {
 public:
  using ObjectWrap::ObjectWrap;

  Napi::Value Next(const Napi::CallbackInfo& info) { return Napi::Number::New(info.Env(), ++*row_); }
  void Close(const Napi::CallbackInfo&) { row_.reset(); }

 private:
  std::unique_ptr<uint32_t> row_ = std::make_unique<uint32_t>(0);
};

// Deprecated in demo.d.ts, and so never called.
void Init(const Napi::CallbackInfo&) { abort(); }

Napi::Object Export(Napi::Env env, Napi::Object exports) {
  exports["add"] = Napi::Function::New<Add>(env);
  exports["pageCount"] = Napi::Function::New<PageCount>(env);
  exports["parsePort"] = Napi::Function::New<ParsePort>(env);
  exports["init"] = Napi::Function::New<Init>(env);
  exports["Cursor"] = Cursor::DefineClass(
      env, "Cursor",
      {Cursor::InstanceMethod<&Cursor::Next>("next"), Cursor::InstanceMethod<&Cursor::Close>("close")});
  return exports;
}

NODE_API_MODULE(demo, Export)
