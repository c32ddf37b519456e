#include "reads.h"

namespace warpwatch::nvml {
namespace {

void readTemperatures(Query& query) {
  const Library& nvml = library();
  if (!query.putNumber("temperatureCelsius", 1, nvml.temperature, kDieSensor)) {
    Temperature die{versionOf<Temperature>(1), kDieSensor, 0};
    if (query.ok(nvml.temperatureV(query.device, &die))) query.put("temperatureCelsius", die.celsius);
  }

  // Cards without the sensor may answer 0.
  if (const unsigned celsius = query.field(kMemoryTemperatureField).value_or(0)) query.put("memoryTemperatureCelsius", celsius);
}

void readVideoEngine(Query& query, const char* key, const PairCall& call) {
  if (unsigned percent = 0, period = 0; query.ok(call(query.device, &percent, &period))) query.put(key, percent);
}

}  // namespace

void readSample(Query& query) {
  const Library& nvml = library();
  if (Utilization busy{}; query.ok(nvml.utilization(query.device, &busy))) {
    query.put("utilizationPercent", busy.gpu);
    query.put("memoryBusyPercent", busy.memory);
  }
  query.putMemory("memoryTotalBytes", "memoryUsedBytes");
  query.putNumber("powerWatts", 0.001, nvml.power);
  readTemperatures(query);
  query.putNumber("smClockMhz", 1, nvml.clock, kSmClock);
  query.putNumber("memoryClockMhz", 1, nvml.clock, kMemoryClock);
  if (!query.putNumber<unsigned long long>("throttleReasons", 1, nvml.eventReasons)) {
    query.putNumber<unsigned long long>("throttleReasons", 1, nvml.throttleReasons);
  }
  readVideoEngine(query, "encoderPercent", nvml.encoder);
  readVideoEngine(query, "decoderPercent", nvml.decoder);
}

bool readFan(Query& query) {
  unsigned percent = 0;
  Status status = library().fan(query.device, &percent);
  if (status == kFunctionNotFound) status = library().numberedFan(query.device, 0, &percent);
  if (query.ok(status)) query.put("fanPercent", percent);
  return status != kNotSupported;
}

void readPcieTraffic(Query& query) {
  constexpr double kKibibyte = 1024;
  query.putNumber("pcieRxBytesPerSecond", kKibibyte, library().pcieThroughput, kPcieRx);
  query.putNumber("pcieTxBytesPerSecond", kKibibyte, library().pcieThroughput, kPcieTx);
}

void readNvlinkTraffic(Query& query) {
  FieldValue totals[2]{};
  totals[0].id = kNvlinkSentField;
  totals[1].id = kNvlinkReceivedField;
  for (FieldValue& total : totals) total.scope = kAllLinks;
  if (!query.ok(library().fields(query.device, std::size(totals), totals))) return;
  for (const FieldValue& total : totals) {
    if (!query.ok(total.status) || total.type != kWidestValue) return;
  }
  query.put("kibibytes", totals[0].widest + totals[1].widest);
}

}  // namespace warpwatch::nvml
