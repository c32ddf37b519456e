#include "driver.h"

#include "library.h"

namespace warpwatch::nvml {
namespace {

class Driver {
 public:
  Value operator()(const Question& question) { return question == Question{"shutdown"} ? shutDown() : survey(); }

 private:
  Status initialise() {
    if (initialised) return kSuccess;
    Status status = library().init();
    if (status == kFunctionNotFound) status = library().initWithFlags(0);
    initialised = status == kSuccess;
    // Initialising may have registered more destructors.
    if (initialised && !std::exchange(everInitialised, true)) guardExit();
    return status;
  }

  Record survey() {
    if (const char* complaint = loadLibrary()) return {{"loadError", std::string(complaint)}};
    unsigned count = 0;
    Status status = initialise();
    if (status == kSuccess) status = library().count(&count);
    if (status != kSuccess) return {{"status", status}};

    Record answer{{"count", count}, {"driverVersion", driverVersion()}};
    if (int cuda = 0; library().cudaVersion(&cuda) == kSuccess) answer.emplace_back("cudaVersion", cuda);
    return answer;
  }

  Record shutDown() {
    if (std::exchange(initialised, false)) library().shutdown();
    return {};
  }

  bool initialised = false;
  bool everInitialised = false;
};

}  // namespace

Lane::Work driverWork() { return Driver(); }

}  // namespace warpwatch::nvml
