#pragma once

#include <chrono>
#include <optional>

#include "query.h"

namespace warpwatch::nvml {

// What the SMs, the memory and the bus did between two reads, from NVML's GPM counters (Hopper and later).
class Activity {
 public:
  void read(Query& query);
  // Gives the driver's buffers back.
  void reset();

 private:
  using Clock = std::chrono::steady_clock;

  bool prepare(Device device);
  void compare(Query& query) const;

  GpmSample earlier = nullptr;
  GpmSample later = nullptr;
  std::optional<Clock::time_point> earlierAt;
};

}  // namespace warpwatch::nvml
