#pragma once

#include "../lane.h"

namespace warpwatch::nvml {

// Answers the names of reads with a record for each. "identity" comes first, since it finds the GPU at `index`;
// "detach" comes before NVML is shut down.
Lane::Work gpuWork(unsigned index);

}  // namespace warpwatch::nvml
