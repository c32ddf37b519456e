#include <napi.h>

#include "cuda/calls.h"
#include "cuda/devices.h"
#include "drm_holders.h"
#include "host_meter.h"
#include "lane_binding.h"
#include "lookups.h"
#include "nvml/driver.h"
#include "nvml/gpu.h"
#include "opencl/binding.h"
#include "opencl_users.h"
#include "reference/binding.h"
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

Napi::Value openProcessLane(const Napi::CallbackInfo& call) {
  return wrapLane(call.Env(), processWork(stringsOf(call[0])));
}

Napi::Value openDrmHoldersLane(const Napi::CallbackInfo& call) {
  return wrapLane(call.Env(), drmHoldersWork(call[0].As<Napi::String>()));
}

Napi::Value openOpenclUsersLane(const Napi::CallbackInfo& call) {
  return wrapLane(call.Env(), openclUsersWork(call[0].As<Napi::String>(), call[1].As<Napi::Number>(), call[2].As<Napi::Boolean>()));
}

Napi::Object init(Napi::Env env, Napi::Object exports) {
  exports["bootSeconds"] = Napi::Function::New(env, bootSeconds);
  exports["trimMemory"] = Napi::Function::New(env, trimMemory);
  exports["tryLock"] = Napi::Function::New(env, tryLock);
  exports["replaceProcess"] = Napi::Function::New(env, replaceProcess);
  exports["confine"] = Napi::Function::New(env, confine);
  exports["openHostMeter"] = Napi::Function::New(env, openHostMeter);
  exports["ask"] = Napi::Function::New(env, askLanes);
  exports["openSysfsLane"] = Napi::Function::New(env, openLane<sysfsWork>);
  exports["openOpenclUsersLane"] = Napi::Function::New(env, openOpenclUsersLane);
  exports["openProcessLane"] = Napi::Function::New(env, openProcessLane);
  exports["openDrmHoldersLane"] = Napi::Function::New(env, openDrmHoldersLane);
  exports["openUserLane"] = Napi::Function::New(env, openLane<userWork>);
  exports["openNvmlDriverLane"] = Napi::Function::New(env, openLane<nvml::driverWork>);
  exports["openNvmlGpuLane"] = Napi::Function::New(env, openGpuLane);
  exports["cudaDevices"] = Napi::Function::New(env, cuda::listDevices);
  exports["openCuda"] = Napi::Function::New(env, cuda::openCalls);
  exports["openOpencl"] = Napi::Function::New(env, opencl::open);
  exports["openOpenclQueue"] = Napi::Function::New(env, opencl::openQueue);
  exports["references"] = reference::functions(env);
  return exports;
}

}  // namespace

NODE_API_MODULE(warpwatch, init)

}  // namespace warpwatch
