#pragma once

// The part of OpenCL's binary interface that the agent uses. tests/driver holds it against the Khronos headers.

#include <cstdint>

#include "../symbol.h"

namespace warpwatch::opencl {

// What every object of an installable driver starts by pointing to.
struct Dispatch {
  void *platforms, *platformInfo, *devices, *deviceInfo;
};

struct Object {
  const Dispatch* dispatch;
};

using Status = int32_t;
using DeviceType = uint64_t;
constexpr Status kSuccess = 0;
constexpr Status kInvalidOperation = -59;

template <typename... Arguments>
using Call = Symbol<Status, kInvalidOperation, Arguments...>;
using PlatformsCall = Call<uint32_t, Object**, uint32_t*>;
using DevicesCall = Call<Object*, DeviceType, uint32_t, Object**, uint32_t*>;
using InfoCall = Call<Object*, uint32_t, size_t, void*, size_t*>;

// A loader exports its functions. A driver that is opened without one hands them out through its objects.
class Library {
 public:
  Library(void* file, bool isDriver) : file(file), isDriver(isDriver) {}

  PlatformsCall platforms() const {
    if (!isDriver) return {file, {"clGetPlatformIDs"}};
    const auto find = reinterpret_cast<void* (*)(const char*)>(dlsym(file, "clGetExtensionFunctionAddress"));
    void* found = find ? find("clIcdGetPlatformIDsKHR") : nullptr;
    return found ? PlatformsCall(found) : PlatformsCall(file, {"clIcdGetPlatformIDsKHR"});
  }

  InfoCall platformInfo(Object* of) const { return InfoCall(address(of, &Dispatch::platformInfo, "clGetPlatformInfo")); }
  DevicesCall devices(Object* of) const { return DevicesCall(address(of, &Dispatch::devices, "clGetDeviceIDs")); }
  InfoCall deviceInfo(Object* of) const { return InfoCall(address(of, &Dispatch::deviceInfo, "clGetDeviceInfo")); }

 private:
  void* address(Object* object, void* Dispatch::*entry, const char* name) const {
    return isDriver ? object->dispatch->*entry : dlsym(file, name);
  }

  void* file;
  bool isDriver;
};

}  // namespace warpwatch::opencl
