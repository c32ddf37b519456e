#include "library.h"

#include <atomic>

#include "../lane.h"

namespace warpwatch::nvml {
namespace {

std::atomic<const Library*> loaded{nullptr};

}  // namespace

const char* loadLibrary() {
  if (loaded) return nullptr;
  // The name without a version comes only with development packages.
  void* file = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
  if (!file) return dlerror();
  guardExit();
  loaded = new Library{file};
  return nullptr;
}

const Library& library() { return *loaded; }

std::string driverVersion() {
  char text[kTextBytes] = {};
  return library().driverVersion(text, sizeof text) == kSuccess ? textIn(text) : "";
}

}  // namespace warpwatch::nvml
