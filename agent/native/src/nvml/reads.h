#pragma once

#include "query.h"

// agent/src/addon/nvml.ts lists the fields that each of these puts.
namespace warpwatch::nvml {

void readIdentity(Query& query);
void readFacts(Query& query);
// Takes the driver 3 ms.
void readMaxClocks(Query& query);
// What a GPU is set up with at the factory. With the three below, all that its health is judged by.
void readDefaults(Query& query);
// What the driver answers within microseconds.
void readErrors(Query& query);
// What it has to ask the GPU for, at 0.4 to 1.1 ms of CPU a call.
void readSettings(Query& query);
void readNvlinks(Query& query);
void readLicence(Query& query);
void readPcieLink(Query& query);
void readSample(Query& query);
// False for a GPU that has no fan.
bool readFan(Query& query);
// Blocks for 21 ms in each direction.
void readPcieTraffic(Query& query);
// The payload so far, of all links and both directions.
void readNvlinkTraffic(Query& query);
void readTenants(Query& query);
void readProcessLoads(Query& query);

}  // namespace warpwatch::nvml
