// Compiles only if the addon's declarations agree with NVIDIA's header.

#include <nvml.h>

#include "../../agent/native/src/nvml/types.h"

using namespace warpwatch::nvml;

#define SAME(ours, theirs) static_assert(static_cast<unsigned long long>(ours) == static_cast<unsigned long long>(theirs))
#define SIZE(Ours, Theirs) SAME(sizeof(Ours), sizeof(Theirs))
#define FIELD(Ours, ours, Theirs, theirs)               \
  SAME(offsetof(Ours, ours), offsetof(Theirs, theirs)); \
  SAME(sizeof(Ours::ours), sizeof(Theirs::theirs))

SIZE(Device, nvmlDevice_t);
SIZE(GpmSample, nvmlGpmSample_t);
SIZE(Status, nvmlReturn_t);
SAME(kSuccess, NVML_SUCCESS);
SAME(kInvalidArgument, NVML_ERROR_INVALID_ARGUMENT);
SAME(kNotSupported, NVML_ERROR_NOT_SUPPORTED);
SAME(kNotFound, NVML_ERROR_NOT_FOUND);
SAME(kInsufficientSize, NVML_ERROR_INSUFFICIENT_SIZE);
SAME(kFunctionNotFound, NVML_ERROR_FUNCTION_NOT_FOUND);
SAME(kGpuIsLost, NVML_ERROR_GPU_IS_LOST);

// The test defines these from the TypeScript side's table.
SAME(success, NVML_SUCCESS);
SAME(notSupported, NVML_ERROR_NOT_SUPPORTED);
SAME(noPermission, NVML_ERROR_NO_PERMISSION);
SAME(driverNotLoaded, NVML_ERROR_DRIVER_NOT_LOADED);
SAME(gpuIsLost, NVML_ERROR_GPU_IS_LOST);
SAME(versionMismatch, NVML_ERROR_LIB_RM_VERSION_MISMATCH);

SAME(kTextBytes, NVML_DEVICE_NAME_V2_BUFFER_SIZE);
SAME(kTextBytes, NVML_DEVICE_UUID_V2_BUFFER_SIZE);
SAME(kDieSensor, NVML_TEMPERATURE_GPU);
SAME(kSmClock, NVML_CLOCK_SM);
SAME(kMemoryClock, NVML_CLOCK_MEM);
SAME(kPcieTx, NVML_PCIE_UTIL_TX_BYTES);
SAME(kPcieRx, NVML_PCIE_UTIL_RX_BYTES);
SAME(kMigEnabled, NVML_DEVICE_MIG_ENABLE);
SAME(kFeatureEnabled, NVML_FEATURE_ENABLED);
SAME(kH264Encoder, NVML_ENCODER_QUERY_H264);
static_assert(kMostNvlinks >= NVML_NVLINK_MAX_LINKS);
SAME(kMemoryTemperatureField, NVML_FI_DEV_MEMORY_TEMP);
SAME(kUnsignedIntValue, NVML_VALUE_TYPE_UNSIGNED_INT);
SAME(kWidestValue, NVML_VALUE_TYPE_UNSIGNED_LONG_LONG);
SAME(kNvlinkSentField, NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_TX);
SAME(kNvlinkReceivedField, NVML_FI_DEV_NVLINK_THROUGHPUT_DATA_RX);
SAME(kNotAvailable, NVML_VALUE_NOT_AVAILABLE);
SAME(kGpmVersion, NVML_GPM_METRICS_GET_VERSION);
SAME(kGpmVersion, NVML_GPM_SUPPORT_VERSION);
SAME(kGpmEngineActive, NVML_GPM_METRIC_GRAPHICS_UTIL);
SAME(kGpmSmActive, NVML_GPM_METRIC_SM_UTIL);
SAME(kGpmSmOccupancy, NVML_GPM_METRIC_SM_OCCUPANCY);
SAME(kGpmTensorActive, NVML_GPM_METRIC_ANY_TENSOR_UTIL);
SAME(kGpmMemoryBandwidth, NVML_GPM_METRIC_DRAM_BW_UTIL);
SAME(kGpmPcieTx, NVML_GPM_METRIC_PCIE_TX_PER_SEC);
SAME(kGpmPcieRx, NVML_GPM_METRIC_PCIE_RX_PER_SEC);

SIZE(PciInfo, nvmlPciInfo_t);
FIELD(PciInfo, legacyBusId, nvmlPciInfo_t, busIdLegacy);
FIELD(PciInfo, busId, nvmlPciInfo_t, busId);

SIZE(Utilization, nvmlUtilization_t);
FIELD(Utilization, gpu, nvmlUtilization_t, gpu);
FIELD(Utilization, memory, nvmlUtilization_t, memory);

SIZE(MemoryV1, nvmlMemory_t);
FIELD(MemoryV1, total, nvmlMemory_t, total);
FIELD(MemoryV1, used, nvmlMemory_t, used);
SAME(versionOf<MemoryV2>(2), nvmlMemory_v2);
FIELD(MemoryV2, total, nvmlMemory_v2_t, total);
FIELD(MemoryV2, used, nvmlMemory_v2_t, used);

SAME(versionOf<Temperature>(1), nvmlTemperature_v1);
FIELD(Temperature, sensor, nvmlTemperature_v1_t, sensorType);
FIELD(Temperature, celsius, nvmlTemperature_v1_t, temperature);

SAME(kProcessV1Bytes, sizeof(nvmlProcessInfo_v1_t));
SAME(kProcessV2Bytes, sizeof(nvmlProcessInfo_v2_t));
FIELD(ProcessHead, pid, nvmlProcessInfo_v1_t, pid);
FIELD(ProcessHead, pid, nvmlProcessInfo_v2_t, pid);
FIELD(ProcessHead, usedBytes, nvmlProcessInfo_v1_t, usedGpuMemory);
FIELD(ProcessHead, usedBytes, nvmlProcessInfo_v2_t, usedGpuMemory);

SIZE(ProcessLoad, nvmlProcessUtilizationSample_t);
FIELD(ProcessLoad, pid, nvmlProcessUtilizationSample_t, pid);
FIELD(ProcessLoad, sm, nvmlProcessUtilizationSample_t, smUtil);

SIZE(FieldValue, nvmlFieldValue_t);
FIELD(FieldValue, id, nvmlFieldValue_t, fieldId);
FIELD(FieldValue, scope, nvmlFieldValue_t, scopeId);
FIELD(FieldValue, type, nvmlFieldValue_t, valueType);
FIELD(FieldValue, status, nvmlFieldValue_t, nvmlReturn);
FIELD(FieldValue, widest, nvmlFieldValue_t, value);

SAME(kSlowdownThreshold, NVML_TEMPERATURE_THRESHOLD_SLOWDOWN);
SAME(kMemoryMaxThreshold, NVML_TEMPERATURE_THRESHOLD_MEM_MAX);
SAME(kMaxOperatingThreshold, NVML_TEMPERATURE_THRESHOLD_GPU_MAX);
SAME(kTargetThreshold, NVML_TEMPERATURE_THRESHOLD_ACOUSTIC_CURR);
SAME(kCorrected, NVML_MEMORY_ERROR_TYPE_CORRECTED);
SAME(kUncorrected, NVML_MEMORY_ERROR_TYPE_UNCORRECTED);
SAME(kSinceReset, NVML_VOLATILE_ECC);
SAME(kEver, NVML_AGGREGATE_ECC);
SAME(kRetiredForSingleBits, NVML_PAGE_RETIREMENT_CAUSE_MULTIPLE_SINGLE_BIT_ECC_ERRORS);
SAME(kRetiredForDoubleBit, NVML_PAGE_RETIREMENT_CAUSE_DOUBLE_BIT_ECC_ERROR);

// The TypeScript side lists the names of these in this order.
static_assert(NVML_COMPUTEMODE_DEFAULT == 0 && NVML_COMPUTEMODE_PROHIBITED == 2 && NVML_COMPUTEMODE_EXCLUSIVE_PROCESS == 3);
static_assert(NVML_GPU_FABRIC_STATE_NOT_STARTED == 1 && NVML_GPU_FABRIC_STATE_IN_PROGRESS == 2);
static_assert(NVML_GPU_FABRIC_STATE_COMPLETED == 3);
static_assert(NVML_GPU_RECOVERY_ACTION_NONE == 0 && NVML_GPU_RECOVERY_ACTION_GPU_RESET == 1);
static_assert(NVML_GPU_RECOVERY_ACTION_NODE_REBOOT == 2 && NVML_GPU_RECOVERY_ACTION_DRAIN_AND_RESET == 4);
SAME(kRecoveryActionField, NVML_FI_DEV_GET_GPU_RECOVERY_ACTION);

SIZE(FabricV1, nvmlGpuFabricInfo_t);
FIELD(FabricV1, status, nvmlGpuFabricInfo_t, status);
FIELD(FabricV1, state, nvmlGpuFabricInfo_t, state);
SAME(versionOf<FabricV2>(2), nvmlGpuFabricInfo_v2);
FIELD(FabricV2, fabric.status, nvmlGpuFabricInfo_v2_t, status);
FIELD(FabricV2, fabric.state, nvmlGpuFabricInfo_v2_t, state);

SAME(versionOf<SramErrors>(1), nvmlEccSramErrorStatus_v1);
FIELD(SramErrors, isThresholdExceeded, nvmlEccSramErrorStatus_v1_t, bThresholdExceeded);

SAME(kVgpuFeature, NVML_GRID_LICENSE_FEATURE_CODE_VGPU);
SIZE(Licences, nvmlGridLicensableFeatures_t);
FIELD(Licences, isSupported, nvmlGridLicensableFeatures_t, isGridLicenseSupported);
FIELD(Licences, count, nvmlGridLicensableFeatures_t, licensableFeaturesCount);
FIELD(Licences, features, nvmlGridLicensableFeatures_t, gridLicensableFeatures);
FIELD(Licences::Feature, code, nvmlGridLicensableFeature_t, featureCode);
FIELD(Licences::Feature, isLicensed, nvmlGridLicensableFeature_t, featureState);

SAME(kXidEvent, nvmlEventTypeXidCriticalError);
SIZE(Event, nvmlEventData_t);
FIELD(Event, data, nvmlEventData_t, eventData);

SIZE(GpmSupport, nvmlGpmSupport_t);
FIELD(GpmSupport, isSupported, nvmlGpmSupport_t, isSupportedDevice);
SIZE(GpmMetric, nvmlGpmMetric_t);
FIELD(GpmMetric, id, nvmlGpmMetric_t, metricId);
FIELD(GpmMetric, status, nvmlGpmMetric_t, nvmlReturn);
FIELD(GpmMetric, value, nvmlGpmMetric_t, value);
FIELD(GpmQuery, count, nvmlGpmMetricsGet_t, numMetrics);
FIELD(GpmQuery, earlier, nvmlGpmMetricsGet_t, sample1);
FIELD(GpmQuery, later, nvmlGpmMetricsGet_t, sample2);
SAME(offsetof(GpmQuery, metrics), offsetof(nvmlGpmMetricsGet_t, metrics));
static_assert(sizeof(GpmQuery) >= sizeof(nvmlGpmMetricsGet_t));
