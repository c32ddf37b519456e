#pragma once

#include <napi.h>

namespace warpwatch::cuda {

// agent/src/addon/cuda.ts describes it. It blocks for as long as the driver does, so only a child calls it.
Napi::Value listDevices(const Napi::CallbackInfo& call);

}  // namespace warpwatch::cuda
