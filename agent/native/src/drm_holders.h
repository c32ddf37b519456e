#pragma once

#include "lane.h"

namespace warpwatch {

// Finds the processes under `proc` that have a DRM device open, and answers with their descriptors' fdinfo. The first
// question searches all processes, and each later one a few. A question lists the devices (card1, renderD128) whose
// fdinfo is not to be read, since that can wake them. agent/src/addon/drm.ts lists the answer's fields.
Lane::Work drmHoldersWork(std::string proc);

}  // namespace warpwatch
