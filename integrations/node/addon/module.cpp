// What lib/ sees of the library: the class Conversion, whose work runs on libuv's threads, and the table of options.
#include <napi.h>

#include <functional>
#include <new>

#include "addon/conversion.h"
#include "addon/values.h"
#include "api/option_text.h"

namespace tailrace::node {
namespace {

/// Runs some work off the event loop, and settles a promise with its bytes, with null, or with its failure.
class Step final : public Napi::AsyncWorker {
 public:
  using Work = std::function<std::optional<SharedBytes>()>;

  /// `owner` is kept alive until the work has ended.
  static Napi::Promise start(const Napi::Object& owner, Work work) {
    auto* step = new Step(owner, std::move(work));
    step->Queue();  // It deletes itself.
    return step->promise_.Promise();
  }

 private:
  Step(const Napi::Object& owner, Work work)
      : AsyncWorker(owner.Env(), "tailrace"),
        owner_(Napi::Persistent(owner)),
        work_(std::move(work)),
        promise_(owner.Env()) {}

  void Execute() override {
    try {
      bytes_ = work_();
    } catch (const Error& error) {
      failure_ = error;
    } catch (const std::bad_alloc&) {
      failure_.emplace(ErrorCode::kLimit, "out of memory");
    } catch (const std::exception& error) {
      failure_.emplace(ErrorCode::kIo, error.what());
    }
  }

  void OnOK() override {
    if (failure_) return promise_.Reject(from_error(Env(), *failure_));
    promise_.Resolve(bytes_ ? from_bytes(Env(), *bytes_) : Env().Null());
  }

  Napi::ObjectReference owner_;
  Work work_;
  Napi::Promise::Deferred promise_;
  std::optional<SharedBytes> bytes_;
  std::optional<Error> failure_;
};

class ConversionObject final : public Napi::ObjectWrap<ConversionObject> {
 public:
  static Napi::Function define(Napi::Env env) {
    return DefineClass(
        env, "Conversion",
        {InstanceMethod<&ConversionObject::gather>("gather"), InstanceMethod<&ConversionObject::next>("next"),
         InstanceMethod<&ConversionObject::stop>("stop"), InstanceMethod<&ConversionObject::close>("close"),
         InstanceMethod<&ConversionObject::take_warnings>("takeWarnings")});
  }

  explicit ConversionObject(const Napi::CallbackInfo& call)
      : ObjectWrap(call),
        request_(Napi::Persistent(call[0].As<Napi::Object>())),
        conversion_(to_request(request_.Value())),
        at_exit_(call.Env().GetInstanceData<std::stop_source>()->get_token(), [this] { conversion_.close(); }) {}

 private:
  /// Takes the most bytes that a Buffer may have.
  Napi::Value gather(const Napi::CallbackInfo& call) {
    const auto most_bytes = static_cast<uint64_t>(call[0].As<Napi::Number>().Int64Value());
    return Step::start(Value(), [this, most_bytes] {
      SharedBytes bytes = conversion_.gather();
      if (bytes.span.size() > most_bytes)
        throw Error(ErrorCode::kLimit, "the output is too large for a Buffer; stream it");
      return bytes;
    });
  }

  Napi::Value next(const Napi::CallbackInfo&) {
    return Step::start(Value(), [this] { return conversion_.next(); });
  }

  void stop(const Napi::CallbackInfo&) { conversion_.stop(); }

  Napi::Value close(const Napi::CallbackInfo&) {
    conversion_.stop();
    return Step::start(Value(), [this] {
      conversion_.close();
      return std::nullopt;
    });
  }

  Napi::Value take_warnings(const Napi::CallbackInfo& call) {
    return from_strings(call.Env(), conversion_.take_warnings());
  }

  Napi::ObjectReference request_;  // It has the buffers that the conversion borrows, and so is destroyed last.
  Conversion conversion_;
  std::stop_callback<std::function<void()>> at_exit_;
};

/// For the end of the process, which would wait for libuv's threads, and pull the library from under its own.
void close_all(const Napi::CallbackInfo& call) { call.Env().GetInstanceData<std::stop_source>()->request_stop(); }

Napi::Value suggest(const Napi::CallbackInfo& call) {
  return Napi::String::New(call.Env(), did_you_mean(call[0].As<Napi::String>().Utf8Value(), to_strings(call[1])));
}

Napi::Object initialize(Napi::Env env, Napi::Object exports) {
  env.SetInstanceData(new std::stop_source);  // One for each worker thread, which deletes it.
  exports.Set("Conversion", ConversionObject::define(env));
  exports.Set("closeAll", Napi::Function::New<close_all>(env));
  exports.Set("didYouMean", Napi::Function::New<suggest>(env));
  exports.Set("options", describe_options(env));
  return exports;
}

}  // namespace
}  // namespace tailrace::node

using tailrace::node::initialize;
NODE_API_MODULE(tailrace, initialize)
