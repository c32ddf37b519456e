#include <algorithm>

#include "reads.h"

namespace warpwatch::nvml {
namespace {

void readRetiredPages(Query& query) {
  if (!query.putNumber("retirementPending", 1, library().retirementPending)) return;
  unsigned total = 0;
  for (const unsigned cause : {kRetiredForSingleBits, kRetiredForDoubleBit}) {
    // With no room for addresses, the driver gives only their number.
    unsigned count = 0;
    unsigned long long address = 0;
    const Status status = library().retiredPages(query.device, cause, &count, &address);
    if (status != kInsufficientSize && !query.ok(status)) return;
    total += count;
  }
  query.put("retiredPages", total);
}

void readFabric(Query& query) {
  FabricV2 info{versionOf<FabricV2>(2), {}, 0};
  if (library().fabricV2(query.device, &info) != kSuccess && !query.ok(library().fabricV1(query.device, &info.fabric))) return;
  query.put("fabricState", info.fabric.state);
  query.put("fabricStatus", info.fabric.status);
}

void readSramErrors(Query& query) {
  SramErrors errors{versionOf<SramErrors>(1), {}, 0};
  if (query.ok(library().sramErrors(query.device, &errors))) query.put("sramThresholdExceeded", errors.isThresholdExceeded);
}

void readClocks(Query& query, const ChoiceCall& call) {
  if (query.putNumber("smMhz", 1, call, kSmClock)) query.putNumber("memoryMhz", 1, call, kMemoryClock);
}

}  // namespace

void readDefaults(Query& query) {
  const Library& nvml = library();
  query.putNumber("eccMode", 1, nvml.defaultEccMode);
  readClocks(query, nvml.defaultApplicationClock);
  query.putNumber("targetCelsius", 1, nvml.threshold, kTargetThreshold);
  query.putNumber("maxOperatingCelsius", 1, nvml.threshold, kMaxOperatingThreshold);
  query.putNumber("slowdownCelsius", 1, nvml.threshold, kSlowdownThreshold);
  query.putNumber("memoryMaxCelsius", 1, nvml.threshold, kMemoryMaxThreshold);
}

void readErrors(Query& query) {
  const Library& nvml = library();
  query.putNumber("persistenceMode", 1, nvml.persistence);
  query.putNumber("computeMode", 1, nvml.computeMode);
  if (!query.putNumber("powerLimitMilliwatts", 1, nvml.enforcedPowerLimit)) {
    query.putNumber("powerLimitMilliwatts", 1, nvml.powerLimit);
  }
  query.putNumber<unsigned long long>("corrected", 1, nvml.eccErrors, kCorrected, kSinceReset);
  query.putNumber<unsigned long long>("uncorrected", 1, nvml.eccErrors, kUncorrected, kSinceReset);
  query.putNumber<unsigned long long>("uncorrectedEver", 1, nvml.eccErrors, kUncorrected, kEver);
  if (const auto action = query.field(kRecoveryActionField)) query.put("recoveryAction", *action);
  readSramErrors(query);
  unsigned corrected = 0, uncorrected = 0, pending = 0, failed = 0;
  if (!query.ok(nvml.remappedRows(query.device, &corrected, &uncorrected, &pending, &failed))) return;
  query.put("remappedRows", corrected + uncorrected);
  query.put("remappedRowsUncorrectable", uncorrected);
  query.put("remapPending", pending);
  query.put("remapFailed", failed);
}

void readSettings(Query& query) {
  const Library& nvml = library();
  if (unsigned current = 0, pending = 0; query.ok(nvml.eccMode(query.device, &current, &pending))) {
    query.put("eccMode", current);
    query.put("pendingEccMode", pending);
  }
  readClocks(query, nvml.applicationClock);
  query.putNumber("pcieReplays", 1, nvml.pcieReplays);
  readRetiredPages(query);
  readFabric(query);
}

void readNvlinks(Query& query) {
  unsigned count = 0, active = 0;
  for (unsigned link = 0; link < kMostNvlinks; ++link) {
    unsigned state = 0;
    if (!query.ok(library().nvlinkState(query.device, link, &state))) continue;
    ++count;
    active += state == kFeatureEnabled;
  }
  // A virtual machine refuses for links that exist, so silence does not mean none.
  if (count == 0) return;
  query.put("nvlinkCount", count);
  query.put("nvlinkActiveCount", active);
}

void readLicence(Query& query) {
  Licences licences{};
  if (!query.ok(library().licences(query.device, &licences))) return;
  query.put("isNeeded", licences.isSupported);
  for (size_t i = 0; i < std::min<size_t>(licences.count, std::size(licences.features)); ++i) {
    if (licences.features[i].code == kVgpuFeature) return query.put("isHeld", licences.features[i].isLicensed);
  }
}

}  // namespace warpwatch::nvml
