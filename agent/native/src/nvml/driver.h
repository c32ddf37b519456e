#pragma once

#include "../lane.h"

namespace warpwatch::nvml {

// Answers "survey", which first loads and initialises NVML if need be, and "shutdown".
Lane::Work driverWork();

}  // namespace warpwatch::nvml
