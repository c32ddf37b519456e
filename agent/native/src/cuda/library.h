#pragma once

// The part of the CUDA driver's binary interface that the agent uses. tests/driver holds it against cuda.h.

#include "../symbol.h"

namespace warpwatch::cuda {

using Device = int;

enum Status : unsigned { kSuccess = 0, kNotFound = 500 };

struct Uuid {
  char bytes[16];
};

template <typename... Arguments>
using Call = Symbol<Status, kNotFound, Arguments...>;

struct Library {
  void* file;

  Call<unsigned> init{file, {"cuInit"}};
  Call<int*> count{file, {"cuDeviceGetCount"}};
  Call<Device*, int> device{file, {"cuDeviceGet"}};
  Call<Uuid*, Device> uuid{file, {"cuDeviceGetUuid_v2", "cuDeviceGetUuid"}};
  Call<char*, int, Device> busId{file, {"cuDeviceGetPCIBusId"}};
  Call<int*, int, Device> attribute{file, {"cuDeviceGetAttribute"}};
};

}  // namespace warpwatch::cuda
