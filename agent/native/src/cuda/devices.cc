#include "devices.h"

#include "../system.h"
#include "library.h"

namespace warpwatch::cuda {
namespace {

Napi::Object describe(const Library& cuda, Device device, Napi::Object attributes) {
  const Napi::Env env = attributes.Env();
  auto record = Napi::Object::New(env);
  if (Uuid uuid{}; cuda.uuid(&uuid, device) == kSuccess) {
    record["uuid"] = Napi::Buffer<char>::Copy(env, uuid.bytes, sizeof uuid.bytes);
  }
  if (char text[32] = {}; cuda.busId(text, sizeof text, device) == kSuccess) record["busId"] = textIn(text);
  const auto names = attributes.GetPropertyNames();
  for (uint32_t i = 0; i < names.Length(); ++i) {
    const int attribute = attributes.Get(names.Get(i)).As<Napi::Number>();
    if (int value = 0; cuda.attribute(&value, attribute, device) == kSuccess) record.Set(names.Get(i), value);
  }
  return record;
}

}  // namespace

Napi::Value listDevices(const Napi::CallbackInfo& call) {
  const Library cuda{openLibrary(call[0])};
  int count = 0;
  Status status = cuda.init(0);
  if (status == kSuccess) status = cuda.count(&count);
  if (status != kSuccess) throw Napi::Error::New(call.Env(), "CUDA error " + std::to_string(status));
  auto devices = Napi::Array::New(call.Env());
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    if (Device device = 0; cuda.device(&device, ordinal) == kSuccess) {
      devices[devices.Length()] = describe(cuda, device, call[1].As<Napi::Object>());
    }
  }
  return devices;
}

}  // namespace warpwatch::cuda
