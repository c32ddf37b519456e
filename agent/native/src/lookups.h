#pragma once

#include "lane.h"

namespace warpwatch {

// Answers paths with the start of each file, or null. /proc/PID/cmdline blocks while that process is stuck.
Lane::Work fileWork();

// Answers user ids with names, or null. The name service may be a directory server that is down.
Lane::Work userWork();

}  // namespace warpwatch
