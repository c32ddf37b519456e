#pragma once

#include <napi.h>

namespace warpwatch {

// Reads the host's figures from a /proc each second. In JavaScript that was a tenth of the agent's CPU time.
Napi::Value openHostMeter(const Napi::CallbackInfo& call);

}  // namespace warpwatch
