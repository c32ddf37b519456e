#include <napi.h>

#include "lane_binding.h"
#include "lookups.h"
#include "nvml/driver.h"
#include "nvml/gpu.h"
#include "system.h"

namespace warpwatch {
namespace {

template <Lane::Work (*makeWork)()>
Napi::Value openLane(const Napi::CallbackInfo& call) {
  return wrapLane(call.Env(), makeWork());
}

Napi::Value openGpuLane(const Napi::CallbackInfo& call) {
  return wrapLane(call.Env(), nvml::gpuWork(call[0].As<Napi::Number>()));
}

Napi::Object init(Napi::Env env, Napi::Object exports) {
  exports["bootSeconds"] = Napi::Function::New(env, bootSeconds);
  exports["tryLock"] = Napi::Function::New(env, tryLock);
  exports["replaceProcess"] = Napi::Function::New(env, replaceProcess);
  exports["confine"] = Napi::Function::New(env, confine);
  exports["ask"] = Napi::Function::New(env, askLanes);
  exports["openFileLane"] = Napi::Function::New(env, openLane<fileWork>);
  exports["openUserLane"] = Napi::Function::New(env, openLane<userWork>);
  exports["openNvmlDriverLane"] = Napi::Function::New(env, openLane<nvml::driverWork>);
  exports["openNvmlGpuLane"] = Napi::Function::New(env, openGpuLane);
  return exports;
}

}  // namespace

NODE_API_MODULE(warpwatch, init)

}  // namespace warpwatch
