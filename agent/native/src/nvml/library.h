#pragma once

#include <string>

#include "../symbol.h"
#include "types.h"

namespace warpwatch::nvml {

template <typename... Arguments>
using Call = Symbol<Status, kFunctionNotFound, Arguments...>;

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
  NumberCall minorNumber{file, {"nvmlDeviceGetMinorNumber"}};
  NumberCall cores{file, {"nvmlDeviceGetNumGpuCores"}};
  NumberCall enforcedPowerLimit{file, {"nvmlDeviceGetEnforcedPowerLimit"}};
  NumberCall powerLimit{file, {"nvmlDeviceGetPowerManagementLimit"}};
  NumberCall defaultPowerLimit{file, {"nvmlDeviceGetPowerManagementDefaultLimit"}};
  TextCall vbios{file, {"nvmlDeviceGetVbiosVersion"}};
  ChoiceCall maxClock{file, {"nvmlDeviceGetMaxClockInfo"}};
  NumberCall memoryBusWidth{file, {"nvmlDeviceGetMemoryBusWidth"}};
  PairCall eccMode{file, {"nvmlDeviceGetEccMode"}};
  ChoiceCall encoderCapacity{file, {"nvmlDeviceGetEncoderCapacity"}};
  ChoiceCall nvlinkState{file, {"nvmlDeviceGetNvLinkState"}};
  NumberCall cardPcieGeneration{file, {"nvmlDeviceGetGpuMaxPcieLinkGeneration"}};
  NumberCall pcieGeneration{file, {"nvmlDeviceGetCurrPcieLinkGeneration"}};
  NumberCall pcieWidth{file, {"nvmlDeviceGetCurrPcieLinkWidth"}};

  NumberCall persistence{file, {"nvmlDeviceGetPersistenceMode"}};
  NumberCall computeMode{file, {"nvmlDeviceGetComputeMode"}};
  NumberCall defaultEccMode{file, {"nvmlDeviceGetDefaultEccMode"}};
  ChoiceCall applicationClock{file, {"nvmlDeviceGetApplicationsClock"}};
  ChoiceCall defaultApplicationClock{file, {"nvmlDeviceGetDefaultApplicationsClock"}};
  ChoiceCall threshold{file, {"nvmlDeviceGetTemperatureThreshold"}};
  Call<Device, unsigned, unsigned, unsigned long long*> eccErrors{file, {"nvmlDeviceGetTotalEccErrors"}};
  Call<Device, unsigned*, unsigned*, unsigned*, unsigned*> remappedRows{file, {"nvmlDeviceGetRemappedRows"}};
  Call<Device, unsigned, unsigned*, unsigned long long*> retiredPages{file, {"nvmlDeviceGetRetiredPages"}};
  NumberCall retirementPending{file, {"nvmlDeviceGetRetiredPagesPendingStatus"}};
  NumberCall pcieReplays{file, {"nvmlDeviceGetPcieReplayCounter"}};
  Call<Device, FabricV1*> fabricV1{file, {"nvmlDeviceGetGpuFabricInfo"}};
  Call<Device, FabricV2*> fabricV2{file, {"nvmlDeviceGetGpuFabricInfoV"}};
  Call<Device, SramErrors*> sramErrors{file, {"nvmlDeviceGetSramEccErrorStatus"}};
  Call<Device, Licences*> licences{file, {"nvmlDeviceGetGridLicensableFeatures_v4"}};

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

  Call<EventSet*> eventSetCreate{file, {"nvmlEventSetCreate"}};
  Call<EventSet> eventSetFree{file, {"nvmlEventSetFree"}};
  Call<Device, unsigned long long, EventSet> registerEvents{file, {"nvmlDeviceRegisterEvents"}};
  // The older version fills in a prefix of the same struct.
  Call<EventSet, Event*, unsigned> eventSetWait{file, {"nvmlEventSetWait_v2", "nvmlEventSetWait"}};

  ProcessCalls computeProcesses{file, "nvmlDeviceGetComputeRunningProcesses"};
  ProcessCalls mpsProcesses{file, "nvmlDeviceGetMPSComputeRunningProcesses"};
  ProcessCalls graphicsProcesses{file, "nvmlDeviceGetGraphicsRunningProcesses"};
  Call<Device, ProcessLoad*, unsigned*, unsigned long long> processLoads{file, {"nvmlDeviceGetProcessUtilization"}};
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

}  // namespace warpwatch::nvml
