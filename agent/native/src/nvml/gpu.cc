#include "gpu.h"

#include <algorithm>

#include "activity.h"
#include "reads.h"
#include "xids.h"

namespace warpwatch::nvml {
namespace {

constexpr struct {
  const char* name;
  void (*read)(Query&);
} kSlowReads[] = {
    {"facts", readFacts},   {"maxClocks", readMaxClocks}, {"tenants", readTenants},
    {"link", readPcieLink}, {"pcie", readPcieTraffic},    {"loads", readProcessLoads},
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
      if (!asks(name)) continue;
      Query query(device);
      read(query);
      answer.emplace_back(name, query.finish());
    }
    return answer;
  }

 private:
  void detach() {
    activity.reset();
    xids.reset();
    attached = false;
  }

  Record identify() {
    detach();
    if (const Status status = library().device(index, &device); status != kSuccess) return {{"status", status}};
    attached = true;
    Query query(device);
    readIdentity(query);
    return query.finish();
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
};

}  // namespace

Lane::Work gpuWork(unsigned index) { return Gpu(index); }

}  // namespace warpwatch::nvml
