#pragma once

#include "query.h"

// agent/src/addon/nvml.ts lists the fields that each of these puts.
namespace warpwatch::nvml {

void readIdentity(Query& query);
void readFacts(Query& query);
void readSample(Query& query);
// False for a GPU that has no fan.
bool readFan(Query& query);
// Blocks for 21 ms in each direction.
void readPcieTraffic(Query& query);
void readTenants(Query& query);

}  // namespace warpwatch::nvml
