#include "gpu.h"

#include <algorithm>
#include <array>

#include "activity.h"
#include "reads.h"
#include "xids.h"

namespace warpwatch::nvml {
namespace {

struct NamedRead {
  const char* name;
  void (*read)(Query&);
};

constexpr NamedRead kSlowReads[] = {
    {"facts", readFacts},   {"maxClocks", readMaxClocks}, {"tenants", readTenants},
    {"link", readPcieLink}, {"pcie", readPcieTraffic},    {"loads", readProcessLoads},
    {"nvlinkTraffic", readNvlinkTraffic},
};

// These seldom change, and are answered only when they have.
constexpr NamedRead kWatchedReads[] = {
    {"defaults", readDefaults}, {"errors", readErrors},   {"settings", readSettings},
    {"nvlinks", readNvlinks},   {"licence", readLicence},
};

class Gpu {
 public:
  explicit Gpu(unsigned index) : index(index) {}

  Value operator()(const Question& question) {
    const auto asks = [&](const char* name) { return std::count(question.begin(), question.end(), name) > 0; };
    Record answer;
    if (asks("detach")) detach();
    if (asks("identity")) answer.emplace_back("identity", identify());
    if (!attached) return answer;
    if (asks("facts")) mayHaveFan = true;
    if (asks("sample")) answer.emplace_back("sample", sample());
    if (asks("xids")) answer.emplace_back("xids", xids.read(device));
    for (const auto& [name, read] : kSlowReads) {
      if (asks(name)) answer.emplace_back(name, recordOf(read));
    }
    for (size_t i = 0; i < std::size(kWatchedReads); ++i) {
      const auto& [name, read] = kWatchedReads[i];
      if (!asks(name)) continue;
      Value fresh = recordOf(read);
      if (!(fresh == answered[i])) answer.emplace_back(name, answered[i] = std::move(fresh));
    }
    return answer;
  }

 private:
  Record recordOf(void (*read)(Query&)) const {
    Query query(device);
    read(query);
    return query.finish();
  }

  void detach() {
    answered.fill({});
    activity.reset();
    xids.reset();
    attached = false;
  }

  Record identify() {
    detach();
    if (const Status status = library().device(index, &device); status != kSuccess) return {{"status", status}};
    attached = true;
    return recordOf(readIdentity);
  }

  Record sample() {
    Query query(device);
    readSample(query);
    // Saying that there is no fan takes the driver longer than most answers.
    if (mayHaveFan) mayHaveFan = readFan(query);
    activity.read(query);
    Record record = query.finish();
    // Says whose sample this is. The driver caches it, so an answer is no sign of life.
    if (char uuid[kTextBytes] = {}; library().uuid(device, uuid, sizeof uuid) == kSuccess) {
      record.emplace_back("uuid", textIn(uuid));
    }
    return record;
  }

  unsigned index;
  Device device = nullptr;
  bool attached = false;
  bool mayHaveFan = true;
  Activity activity;
  Xids xids;
  std::array<Value, std::size(kWatchedReads)> answered;
};

}  // namespace

Lane::Work gpuWork(unsigned index) { return Gpu(index); }

}  // namespace warpwatch::nvml
