#include "reads.h"

namespace warpwatch::nvml {

void readIdentity(Query& query) {
  query.putText("uuid", library().uuid);
  query.putText("name", library().name);
  if (PciInfo pci{}; query.ok(library().pci(query.device, &pci))) {
    query.put("busId", pci.busId[0] ? textIn(pci.busId) : textIn(pci.legacyBusId));
  }
}

void readFacts(Query& query) {
  const Library& nvml = library();
  query.putText("serialNumber", nvml.serial);
  query.putNumber("cores", 1, nvml.cores);
  if (!query.putNumber("powerLimitMilliwatts", 1, nvml.enforcedPowerLimit)) {
    query.putNumber("powerLimitMilliwatts", 1, nvml.powerLimit);
  }
  if (int major = 0, minor = 0; query.ok(nvml.computeCapability(query.device, &major, &minor))) {
    query.put("computeCapability", std::to_string(major) + "." + std::to_string(minor));
  }
  query.put("memoryStatus", query.putMemory("memoryTotalBytes", "memoryUsedBytes"));
}

}  // namespace warpwatch::nvml
