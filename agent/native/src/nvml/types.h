#pragma once

// The part of NVML's binary interface that the agent uses. tests/driver/declarations.cc holds it against nvml.h.

#include <cstddef>

namespace warpwatch::nvml {

using Device = struct OpaqueDevice*;
using GpmSample = struct OpaqueGpmSample*;

enum Status : unsigned {
  kSuccess = 0,
  kInvalidArgument = 2,
  kNotSupported = 3,
  kNotFound = 6,
  kInsufficientSize = 7,
  kFunctionNotFound = 13,
  kGpuIsLost = 15,
};

constexpr unsigned kTextBytes = 96;
constexpr unsigned kDieSensor = 0;
constexpr unsigned kSmClock = 1;
constexpr unsigned kMemoryClock = 2;
constexpr unsigned kPcieTx = 0;
constexpr unsigned kPcieRx = 1;
constexpr unsigned kMigEnabled = 1;
constexpr unsigned kFeatureEnabled = 1;
constexpr unsigned kH264Encoder = 0;
constexpr unsigned kMostNvlinks = 36;
constexpr unsigned kMemoryTemperatureField = 82;
constexpr unsigned kNvlinkSentField = 138;
constexpr unsigned kNvlinkReceivedField = 139;
constexpr unsigned kRecoveryActionField = 230;
constexpr unsigned kAllLinks = ~0U;
constexpr unsigned kUnsignedIntValue = 1;
constexpr unsigned kWidestValue = 3;
constexpr unsigned long long kNotAvailable = ~0ULL;

constexpr unsigned kSlowdownThreshold = 1;
constexpr unsigned kMemoryMaxThreshold = 2;
constexpr unsigned kMaxOperatingThreshold = 3;
constexpr unsigned kTargetThreshold = 5;
constexpr unsigned kCorrected = 0;
constexpr unsigned kUncorrected = 1;
constexpr unsigned kSinceReset = 0;
constexpr unsigned kEver = 1;
constexpr unsigned kRetiredForSingleBits = 0;
constexpr unsigned kRetiredForDoubleBit = 1;

constexpr unsigned kGpmVersion = 1;
constexpr unsigned kGpmEngineActive = 1;
constexpr unsigned kGpmSmActive = 2;
constexpr unsigned kGpmSmOccupancy = 3;
constexpr unsigned kGpmTensorActive = 5;
constexpr unsigned kGpmMemoryBandwidth = 10;
constexpr unsigned kGpmPcieTx = 20;
constexpr unsigned kGpmPcieRx = 21;

template <typename Struct>
constexpr unsigned versionOf(unsigned version) {
  return sizeof(Struct) | version << 24;
}

struct PciInfo {
  char legacyBusId[16];
  unsigned domain, bus, device, deviceId, subsystemId;
  char busId[32];
};

struct Utilization {
  unsigned gpu, memory;
};

struct MemoryV1 {
  unsigned long long total, free, used;
};

struct MemoryV2 {
  unsigned version;
  unsigned long long total, reserved, free, used;
};

struct Temperature {
  unsigned version, sensor;
  int celsius;
};

struct ProcessLoad {
  unsigned pid;
  unsigned long long microseconds;
  unsigned sm, memory, encoder, decoder;
};

// Every version of the process record starts with these fields.
struct ProcessHead {
  unsigned pid;
  unsigned long long usedBytes;
};
constexpr size_t kProcessV1Bytes = 16;
constexpr size_t kProcessV2Bytes = 24;
constexpr size_t kProcessEarly535Bytes = 32;

struct FieldValue {
  unsigned id, scope;
  long long timestamp, latency;
  unsigned type;
  Status status;
  union {
    unsigned unsignedInt;
    unsigned long long widest;
  };
};

struct FabricV1 {
  unsigned char cluster[16];
  Status status;
  unsigned clique;
  unsigned char state;
};

struct FabricV2 {
  unsigned version;
  FabricV1 fabric;
  unsigned healthMask;
};

struct SramErrors {
  unsigned version;
  unsigned long long counts[11];
  unsigned isThresholdExceeded;
};

constexpr unsigned kVgpuFeature = 1;

struct Licences {
  int isSupported;
  unsigned count;
  struct Feature {
    unsigned code, isLicensed;
    char unread[276];
  } features[3];
};

using EventSet = void*;
constexpr unsigned long long kXidEvent = 8;

struct Event {
  Device device;
  unsigned long long type, data;
  unsigned gpuInstance, computeInstance;
};

struct GpmSupport {
  unsigned version, isSupported;
};

struct GpmMetric {
  unsigned id;
  Status status;
  double value;
  const char* labels[3];
};

struct GpmQuery {
  unsigned version, count;
  GpmSample earlier, later;
  // NVIDIA lengthens this array without changing the version, so it has room to spare.
  GpmMetric metrics[512];
};

}  // namespace warpwatch::nvml
