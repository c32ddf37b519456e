#pragma once

#include "query.h"

// agent/src/addon/nvml.ts lists the fields that each of these puts.
namespace warpwatch::nvml {

void readIdentity(Query& query);
void readFacts(Query& query);
// Takes the driver 3 ms.
void readMaxClocks(Query& query);
void readPcieLink(Query& query);
void readSample(Query& query);
// False for a GPU that has no fan.
bool readFan(Query& query);
// Blocks for 21 ms in each direction.
void readPcieTraffic(Query& query);
void readTenants(Query& query);
void readProcessLoads(Query& query);

}  // namespace warpwatch::nvml
