#pragma once

#include <dlfcn.h>

#include <cstring>
#include <initializer_list>
#include <string>

#include "types.h"

namespace warpwatch::nvml {

// The first of some symbols that exists. Calling one that does not is an ordinary failure.
template <typename... Arguments>
class Call {
 public:
  Call(void* library, std::initializer_list<const char*> names) {
    for (const char* name : names) {
      if (!function) function = reinterpret_cast<Function>(dlsym(library, name));
    }
  }

  Status operator()(Arguments... arguments) const { return function ? function(arguments...) : kFunctionNotFound; }

 private:
  using Function = Status (*)(Arguments...);
  Function function = nullptr;
};

using NumberCall = Call<Device, unsigned*>;
using PairCall = Call<Device, unsigned*, unsigned*>;
using ChoiceCall = Call<Device, unsigned, unsigned*>;
using TextCall = Call<Device, char*, unsigned>;

// Each version writes records of its own size.
struct ProcessCalls {
  ProcessCalls(void* library, const std::string& name)
      : v1(library, {name.c_str()}), v2(library, {(name + "_v2").c_str()}), v3(library, {(name + "_v3").c_str()}) {}

  Call<Device, unsigned*, void*> v1, v2, v3;
};

struct Library {
  void* file;

  Call<> init{file, {"nvmlInit_v2", "nvmlInit"}};
  Call<unsigned> initWithFlags{file, {"nvmlInitWithFlags"}};
  Call<> shutdown{file, {"nvmlShutdown"}};
  Call<char*, unsigned> driverVersion{file, {"nvmlSystemGetDriverVersion"}};
  Call<int*> cudaVersion{file, {"nvmlSystemGetCudaDriverVersion", "nvmlSystemGetCudaDriverVersion_v2"}};
  Call<unsigned*> count{file, {"nvmlDeviceGetCount_v2", "nvmlDeviceGetCount"}};
  Call<unsigned, Device*> device{file, {"nvmlDeviceGetHandleByIndex_v2", "nvmlDeviceGetHandleByIndex"}};

  TextCall uuid{file, {"nvmlDeviceGetUUID"}};
  TextCall name{file, {"nvmlDeviceGetName"}};
  TextCall serial{file, {"nvmlDeviceGetSerial"}};
  // The older versions fill in a prefix of the same struct.
  Call<Device, PciInfo*> pci{file, {"nvmlDeviceGetPciInfo_v3", "nvmlDeviceGetPciInfo_v2", "nvmlDeviceGetPciInfo"}};
  Call<Device, int*, int*> computeCapability{file, {"nvmlDeviceGetCudaComputeCapability"}};
  NumberCall cores{file, {"nvmlDeviceGetNumGpuCores"}};
  NumberCall enforcedPowerLimit{file, {"nvmlDeviceGetEnforcedPowerLimit"}};
  NumberCall powerLimit{file, {"nvmlDeviceGetPowerManagementLimit"}};

  Call<Device, Utilization*> utilization{file, {"nvmlDeviceGetUtilizationRates"}};
  Call<Device, MemoryV1*> memoryV1{file, {"nvmlDeviceGetMemoryInfo"}};
  Call<Device, MemoryV2*> memoryV2{file, {"nvmlDeviceGetMemoryInfo_v2"}};
  NumberCall power{file, {"nvmlDeviceGetPowerUsage"}};
  ChoiceCall temperature{file, {"nvmlDeviceGetTemperature"}};
  Call<Device, Temperature*> temperatureV{file, {"nvmlDeviceGetTemperatureV"}};
  Call<Device, int, FieldValue*> fields{file, {"nvmlDeviceGetFieldValues"}};
  NumberCall fan{file, {"nvmlDeviceGetFanSpeed"}};
  ChoiceCall numberedFan{file, {"nvmlDeviceGetFanSpeed_v2"}};
  ChoiceCall clock{file, {"nvmlDeviceGetClockInfo"}};
  Call<Device, unsigned long long*> eventReasons{file, {"nvmlDeviceGetCurrentClocksEventReasons"}};
  Call<Device, unsigned long long*> throttleReasons{file, {"nvmlDeviceGetCurrentClocksThrottleReasons"}};
  PairCall encoder{file, {"nvmlDeviceGetEncoderUtilization"}};
  PairCall decoder{file, {"nvmlDeviceGetDecoderUtilization"}};
  ChoiceCall pcieThroughput{file, {"nvmlDeviceGetPcieThroughput"}};

  Call<Device, GpmSupport*> gpmSupport{file, {"nvmlGpmQueryDeviceSupport"}};
  Call<GpmSample*> gpmAllocate{file, {"nvmlGpmSampleAlloc"}};
  Call<GpmSample> gpmFree{file, {"nvmlGpmSampleFree"}};
  Call<Device, GpmSample> gpmSample{file, {"nvmlGpmSampleGet"}};
  Call<GpmQuery*> gpmMetrics{file, {"nvmlGpmMetricsGet"}};

  ProcessCalls computeProcesses{file, "nvmlDeviceGetComputeRunningProcesses"};
  ProcessCalls mpsProcesses{file, "nvmlDeviceGetMPSComputeRunningProcesses"};
  ProcessCalls graphicsProcesses{file, "nvmlDeviceGetGraphicsRunningProcesses"};
  PairCall migMode{file, {"nvmlDeviceGetMigMode"}};
  NumberCall migCapacity{file, {"nvmlDeviceGetMaxMigDeviceCount"}};
  Call<Device, unsigned, Device*> migDevice{file, {"nvmlDeviceGetMigDeviceHandleByIndex"}};
};

// Loads the library unless that is done. It is never unloaded. Returns the loader's complaint, or null.
const char* loadLibrary();

// Only after loadLibrary() has succeeded.
const Library& library();

// Empty when unknown.
std::string driverVersion();

// NVML does not promise to end a text that fills its buffer.
template <size_t size>
std::string textIn(const char (&buffer)[size]) {
  return {buffer, strnlen(buffer, size)};
}

}  // namespace warpwatch::nvml
