#include "lane_binding.h"

#include <mutex>
#include <system_error>

namespace warpwatch {
namespace {

struct ToJavaScript {
  Napi::Env env;

  Napi::Value operator()(std::monostate) const { return env.Null(); }
  Napi::Value operator()(double number) const { return Napi::Number::New(env, number); }
  // Bytes that are not UTF-8 become U+FFFD.
  Napi::Value operator()(const std::string& text) const { return Napi::String::New(env, text); }

  Napi::Value operator()(const List& list) const {
    auto array = Napi::Array::New(env, list.size());
    for (uint32_t i = 0; i < list.size(); ++i) array[i] = std::visit(*this, list[i].held);
    return array;
  }

  Napi::Value operator()(const Record& record) const {
    auto object = Napi::Object::New(env);
    for (const auto& [key, value] : record) object[key] = std::visit(*this, value.held);
    return object;
  }
};

// Calls JavaScript when its last holder lets go, from whichever thread that is.
class Ticket {
 public:
  explicit Ticket(Napi::Function done) {
    auto onTeardown = [life = life](Napi::Env) {
      std::lock_guard lock(life->mutex);
      life->over = true;
    };
    callback = Napi::ThreadSafeFunction::New(done.Env(), done, "warpwatch-lane", 0, 1, onTeardown);
    // A stuck lane must not keep the process alive.
    callback.Unref(done.Env());
  }

  ~Ticket() {
    std::lock_guard lock(life->mutex);
    if (!life->over && callback.NonBlockingCall() == napi_ok) callback.Release();
  }

 private:
  // Node frees the callback when it shuts down, which may be before a late answer.
  struct Life {
    std::mutex mutex;
    bool over = false;
  };
  std::shared_ptr<Life> life = std::make_shared<Life>();
  Napi::ThreadSafeFunction callback;
};

}  // namespace

std::vector<std::string> stringsOf(Napi::Value array) {
  const auto items = array.As<Napi::Array>();
  std::vector<std::string> strings(items.Length());
  for (uint32_t i = 0; i < strings.size(); ++i) strings[i] = items.Get(i).As<Napi::String>();
  return strings;
}

Napi::Object wrapLane(Napi::Env env, Lane::Work work) {
  std::shared_ptr<Lane> lane;
  try {
    lane = std::make_shared<Lane>(std::move(work));
  } catch (const std::system_error& error) {
    throw Napi::Error::New(env, std::string("Cannot start a thread: ") + error.what());
  }
  auto object = Napi::Object::New(env);
  object["handle"] = Napi::External<Lane>::New(env, lane.get(), [lane](Napi::Env, Lane*) {});
  object["take"] = Napi::Function::New(env, [lane](const Napi::CallbackInfo& call) {
    const auto answer = lane->take();
    return answer ? std::visit(ToJavaScript{call.Env()}, answer->held) : call.Env().Undefined();
  });
  object["isBusy"] = Napi::Function::New(
      env, [lane](const Napi::CallbackInfo& call) { return Napi::Boolean::New(call.Env(), lane->isBusy()); });
  object["close"] = Napi::Function::New(env, [lane](const Napi::CallbackInfo&) { lane->close(); });
  return object;
}

void askLanes(const Napi::CallbackInfo& call) {
  const auto lanes = call[0].As<Napi::Array>();
  const auto questions = call[1].As<Napi::Array>();
  const auto ticket = std::make_shared<Ticket>(call[2].As<Napi::Function>());
  for (uint32_t i = 0; i < lanes.Length(); ++i) {
    Lane* lane = lanes.Get(i).As<Napi::Object>().Get("handle").As<Napi::External<Lane>>().Data();
    lane->ask(stringsOf(questions.Get(i)), ticket);
  }
}

}  // namespace warpwatch
