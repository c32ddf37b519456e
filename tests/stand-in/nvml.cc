// A stand-in libnvidia-ml.so.1. It shares no declarations with the addon, so that a mistake there shows.

#include <cstdint>
#include <cstdio>
#include <utility>

#include "machine.h"

namespace {

// A GPU's index plus one, with a MIG instance's index plus one above it.
using Device = uintptr_t;
using u64 = unsigned long long;

std::string prefixOf(Device device) {
  const std::string gpu = "gpus." + std::to_string((device & 0xffff) - 1) + ".";
  return device >> 16 ? gpu + "mig." + std::to_string((device >> 16) - 1) + "." : gpu;
}

int listProcesses(const Part& gpu, const char* list, size_t recordBytes, unsigned* count, char* records) {
  if (!gpu.text(std::string(list) + ".length")) return kNotSupported;
  const unsigned capacity = *count;
  const unsigned length = gpu.number(std::string(list) + ".length");
  // As when processes start between two calls.
  *count = capacity < length / 2 && gpu.text("understatesProcesses") ? length / 2 : length;
  if (capacity < length) return kTooSmall;
  for (unsigned i = 0; i < length; ++i) {
    const unsigned pid = gpu.at(list, i).number("pid");
    const u64 bytes = gpu.at(list, i).number("bytes", ~0ULL);
    char* record = static_cast<char*>(std::memset(records + i * recordBytes, 0xff, recordBytes));
    std::memcpy(record, &pid, 4);
    std::memcpy(record + 8, &bytes, 8);
  }
  return kOk;
}

int listLoads(const Part& gpu, unsigned* records, unsigned* count) {
  if (!gpu.text("loads.length")) return kNotSupported;
  const unsigned length = gpu.number("loads.length");
  if (std::exchange(*count, length) < length) return kTooSmall;
  for (unsigned i = 0; i < length; ++i) {
    records[8 * i] = gpu.at("loads", i).number("pid");
    records[8 * i + 4] = gpu.at("loads", i).number("percent");
  }
  return length ? kOk : kNotFound;
}

int giveMemory(const Part& gpu, u64* figures, bool splitsReserved) {
  if (gpu.give("memoryTotal", figures++) != kOk) return kNotSupported;
  const u64 reserved = gpu.number("memoryReserved"), used = gpu.number("memoryUsed");
  if (splitsReserved) *figures++ = reserved;
  *figures++ = gpu.number("memoryTotal") - reserved - used;
  *figures = splitsReserved ? used : used + reserved;
  return kOk;
}

void giveField(const Part& gpu, char* field) {
  const auto word = [&](size_t offset) { return reinterpret_cast<unsigned*>(field + offset); };
  const unsigned id = *word(0);
  if (id == 138 || id == 139) {
    // Only the sum of all links is described.
    const std::string key = *word(4) == ~0U ? "nvlinkKibibytes." + std::to_string(id - 138) : "otherField";
    *word(24) = 3;
    *word(28) = gpu.give(key, reinterpret_cast<u64*>(field + 32));
  } else {
    *word(24) = 1;
    *word(28) = gpu.give(id == 82 ? "memoryTemperature" : id == 230 ? "recoveryAction" : "otherField", word(32));
  }
}

int giveFields(const Part& gpu, int count, char* fields) {
  for (int i = 0; i < count; ++i) giveField(gpu, fields + 40 * i);
  return kOk;
}

int giveLicences(const Part& gpu, unsigned* out) {
  if (gpu.give("licences.length", out + 1) != kOk) return kNotSupported;
  out[0] = out[1] > 0;
  for (unsigned i = 0; i < out[1]; ++i) {
    gpu.at("licences", i).give("feature", out + 2 + 71 * i);
    gpu.at("licences", i).give("state", out + 3 + 71 * i);
  }
  return kOk;
}

int giveRemappedRows(const Part& gpu, unsigned* corrected, unsigned* uncorrected, unsigned* pending, unsigned* failed) {
  gpu.give("remappedRows.1", uncorrected);
  gpu.give("remappedRows.2", pending);
  gpu.give("remappedRows.3", failed);
  return gpu.give("remappedRows.0", corrected);
}

int countRetiredPages(const Part& gpu, unsigned cause, unsigned* count) {
  const unsigned capacity = *count;
  const int status = gpu.give("retiredPages." + std::to_string(cause), count);
  return status == kOk && *count > capacity ? kTooSmall : status;
}

int giveFabric(const Part& gpu, char* info) {
  gpu.give("fabricStatus", reinterpret_cast<unsigned*>(info + 16));
  return gpu.give("fabricState", info + 24);
}

struct GpmSample {
  Device device;
  unsigned sequence;
};

struct GpmRequest {
  unsigned version, count;
  GpmSample *earlier, *later;
  struct {
    unsigned id, status;
    double value;
    char* labels[3];
  } metrics[98];
};

int giveGpm(const Part& gpu, GpmRequest* request) {
  if (request->version != 1 || request->earlier->sequence >= request->later->sequence) return kInvalid;
  for (unsigned i = 0; i < request->count; ++i) {
    const auto value = gpu.text("gpm." + std::to_string(request->metrics[i].id));
    request->metrics[i].status = value ? kOk : kNotSupported;
    request->metrics[i].value = value ? std::stod(*value) : 0;
  }
  return kOk;
}

std::atomic<unsigned> gpmSequence{0};

}  // namespace

#define CALL(name, parameters, prefix, answer) \
  extern "C" int name parameters { return play(#name, prefix, [&]([[maybe_unused]] const Part& it) -> int { return answer; }); }
#define GPU_CALL(name, parameters, answer) CALL(nvmlDeviceGet##name, parameters, prefixOf(device), answer)
#define NUMBER(name, Type, key) GPU_CALL(name, (Device device, Type * out), it.give(key, out))
#define TEXT(name, key) GPU_CALL(name, (Device device, char* out, unsigned size), it.give(key, out, size))
#define CHOICE(name, prefix) \
  GPU_CALL(name, (Device device, unsigned choice, unsigned* out), it.give(prefix + std::to_string(choice), out))
#define PAIR(name, first, second) \
  GPU_CALL(name, (Device device, unsigned* a, unsigned* b), (it.give(second, b), it.give(first, a)))
#define MODE(name, current, pending) PAIR(name, current, it.text(pending) ? pending : current)
#define PROCESS_LIST(name, list, bytes) \
  GPU_CALL(name, (Device device, unsigned* count, char* out), listProcesses(it, list, bytes, count, out))
#define PROCESSES(name, list)       \
  PROCESS_LIST(name, list, 16)      \
  PROCESS_LIST(name##_v2, list, 24) \
  PROCESS_LIST(name##_v3, list, Part{}.number("v3RecordBytes", 24))
#define VERSIONED(suffix)                                                                                      \
  CALL(nvmlInit##suffix, (), "", (++initCount, kOk))                                                           \
  CALL(nvmlDeviceGetCount##suffix, (unsigned* out), "", it.give("gpus.length", out))                           \
  CALL(nvmlDeviceGetHandleByIndex##suffix, (unsigned index, Device* out), prefixOf(index + 1),                 \
       (*out = index + 1, index < Part{}.number("gpus.length") ? kOk : kInvalid))                              \
  GPU_CALL(PciInfo##suffix, (Device device, char* out), it.give("busId", out, 16))

VERSIONED()
VERSIONED(_v2)
CALL(nvmlShutdown, (), "", (--initCount, kOk))
CALL(nvmlSystemGetDriverVersion, (char* out, unsigned size), "", it.give("driverVersion", out, size))
CALL(nvmlSystemGetCudaDriverVersion, (int* out), "", it.give("cudaVersion", out))

TEXT(UUID, "uuid")
TEXT(Name, "name")
TEXT(Serial, "serial")
GPU_CALL(PciInfo_v3, (Device device, char* out), it.give("busId", out + 36, 32))
PAIR(CudaComputeCapability, "capability.0", "capability.1")
NUMBER(MinorNumber, unsigned, "minorNumber")
NUMBER(NumGpuCores, unsigned, "cores")
NUMBER(EnforcedPowerLimit, unsigned, "powerLimitMilliwatts")
NUMBER(PowerManagementLimit, unsigned, "powerLimitMilliwatts")
NUMBER(PowerManagementDefaultLimit, unsigned, "defaultPowerLimitMilliwatts")
TEXT(VbiosVersion, "vbios")
NUMBER(MemoryBusWidth, unsigned, "memoryBusBits")
MODE(EccMode, "eccMode", "pendingEccMode")
NUMBER(GpuMaxPcieLinkGeneration, unsigned, "cardPcieGeneration")
NUMBER(CurrPcieLinkGeneration, unsigned, "pcieGeneration")
NUMBER(CurrPcieLinkWidth, unsigned, "pcieWidth")
GPU_CALL(MaxClockInfo, (Device device, unsigned clock, unsigned* out),
         it.give(clock == 1 ? "maxSmClock" : clock == 2 ? "maxMemoryClock" : "otherClock", out))
GPU_CALL(EncoderCapacity, (Device device, unsigned, unsigned* out), it.give("encoderCapacity", out))
CHOICE(NvLinkState, "nvlinks.")

NUMBER(PersistenceMode, unsigned, "persistence")
NUMBER(ComputeMode, unsigned, "computeMode")
NUMBER(DefaultEccMode, unsigned, "defaultEccMode")
NUMBER(PcieReplayCounter, unsigned, "pcieReplays")
NUMBER(RetiredPagesPendingStatus, unsigned, "retirementPending")
CHOICE(ApplicationsClock, "applicationClocks.")
CHOICE(DefaultApplicationsClock, "defaultApplicationClocks.")
CHOICE(TemperatureThreshold, "thresholds.")
GPU_CALL(TotalEccErrors, (Device device, unsigned type, unsigned counter, u64* out),
         it.give((type ? "uncorrectedErrors." : "correctedErrors.") + std::to_string(counter), out))
GPU_CALL(RemappedRows, (Device device, unsigned* a, unsigned* b, unsigned* c, unsigned* d), giveRemappedRows(it, a, b, c, d))
GPU_CALL(RetiredPages, (Device device, unsigned cause, unsigned* count, u64*), countRetiredPages(it, cause, count))
GPU_CALL(GpuFabricInfo, (Device device, char* out), giveFabric(it, out))
GPU_CALL(GpuFabricInfoV, (Device device, unsigned* out),
         *out == 0x02000024 ? giveFabric(it, reinterpret_cast<char*>(out + 1)) : kWrongVersion)
GPU_CALL(SramEccErrorStatus, (Device device, unsigned* out),
         *out == 0x01000068 ? it.give("sramThresholdExceeded", out + 24) : kWrongVersion)
GPU_CALL(GridLicensableFeatures_v4, (Device device, unsigned* out), giveLicences(it, out))

GPU_CALL(UtilizationRates, (Device device, unsigned* out), (it.give("memoryBusy", out + 1), it.give("utilization", out)))
GPU_CALL(MemoryInfo, (Device device, u64* out), giveMemory(it, out, false))
GPU_CALL(MemoryInfo_v2, (Device device, u64* out),
         unsigned(*out) == 0x02000028 ? giveMemory(it, out + 1, true) : kWrongVersion)
GPU_CALL(PowerUsage, (Device device, unsigned* out),
         it.text("numbersReadings") ? (*out = 100 * nextReading(), kOk) : it.give("powerMilliwatts", out))
GPU_CALL(Temperature, (Device device, unsigned sensor, unsigned* out), sensor ? kInvalid : it.give("temperature", out))
GPU_CALL(TemperatureV, (Device device, int* out), *out == 0x0100000c ? it.give("temperature", out + 2) : kWrongVersion)
GPU_CALL(FieldValues, (Device device, int count, char* fields), giveFields(it, count, fields))
NUMBER(FanSpeed, unsigned, "fan")
GPU_CALL(FanSpeed_v2, (Device device, unsigned, unsigned* out), it.give("fan", out))
GPU_CALL(ClockInfo, (Device device, unsigned clock, unsigned* out),
         it.give(clock == 1 ? "smClock" : clock == 2 ? "memoryClock" : "otherClock", out))
NUMBER(CurrentClocksEventReasons, u64, "clockReasons")
NUMBER(CurrentClocksThrottleReasons, u64, "clockReasons")
PAIR(EncoderUtilization, "encoder", "videoPeriod")
PAIR(DecoderUtilization, "decoder", "videoPeriod")
GPU_CALL(PcieThroughput, (Device device, unsigned counter, unsigned* out),
         it.give(counter ? "pcieRxKibibytes" : "pcieTxKibibytes", out))

PROCESSES(ComputeRunningProcesses, "compute")
PROCESSES(MPSComputeRunningProcesses, "mps")
PROCESSES(GraphicsRunningProcesses, "graphics")
GPU_CALL(ProcessUtilization, (Device device, unsigned* out, unsigned* count, u64), listLoads(it, out, count))
MODE(MigMode, "migMode", "pendingMigMode")
GPU_CALL(MaxMigDeviceCount, (Device device, unsigned* out), (*out = it.number("migMode") ? 7 : 0, kOk))
GPU_CALL(MigDeviceHandleByIndex, (Device device, unsigned index, Device* out),
         (*out = device | (index + 1) << 16, it.at("mig", index).text("uuid") ? kOk : kNotFound))

struct EventSet {
  Device device;
  size_t given;
};
static int giveXid(const Part& it, EventSet* set, u64* event) {
  constexpr int kTimeout = 10;
  if (it.give("xids." + std::to_string(set->given), event + 2) != kOk) return kTimeout;
  ++set->given;
  return kOk;
}
CALL(nvmlEventSetCreate, (EventSet * *out), "", (*out = new EventSet{}, kOk))
CALL(nvmlEventSetFree, (EventSet * set), "", (delete set, kOk))
CALL(nvmlDeviceRegisterEvents, (Device device, u64 types, EventSet* set), prefixOf(device),
     (*set = {device, it.number("xids.length")}, types == 8 ? kOk : kInvalid))
CALL(nvmlEventSetWait_v2, (EventSet * set, u64* event, unsigned), prefixOf(set->device), giveXid(it, set, event))

CALL(nvmlGpmQueryDeviceSupport, (Device device, unsigned* out), prefixOf(device), (out[1] = !!it.text("gpm.2"), kOk))
CALL(nvmlGpmSampleAlloc, (GpmSample * *out), "", (*out = new GpmSample{}, kOk))
CALL(nvmlGpmSampleFree, (GpmSample * sample), "", (delete sample, kOk))
CALL(nvmlGpmSampleGet, (Device device, GpmSample* out), prefixOf(device), (*out = {device, ++gpmSequence}, kOk))
CALL(nvmlGpmMetricsGet, (GpmRequest * request), prefixOf(request->later->device), giveGpm(it, request))
