#include "host_meter.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <memory>
#include <string_view>
#include <utility>

namespace warpwatch {
namespace {

// The first lines of a file. One in /proc is never replaced, so it can stay open.
class PolledFile {
 public:
  explicit PolledFile(std::string path) : path(std::move(path)) {
    if (struct statfs system; statfs(this->path.c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC) kept = open();
  }
  PolledFile(const PolledFile&) = delete;
  ~PolledFile() { close(); }

  void close() {
    if (kept >= 0) ::close(std::exchange(kept, -1));
  }

  // Empty when it cannot be read. Good until the next read.
  std::string_view read() {
    const int descriptor = kept >= 0 ? kept : open();
    if (descriptor < 0) return {};
    const ssize_t length = pread(descriptor, buffer, sizeof buffer, 0);
    if (descriptor != kept) ::close(descriptor);
    return {buffer, static_cast<size_t>(std::max<ssize_t>(length, 0))};
  }

 private:
  int open() const { return ::open(path.c_str(), O_RDONLY | O_CLOEXEC); }

  std::string path;
  int kept = -1;
  char buffer[512];
};

std::string_view textAfter(std::string_view label, std::string_view text) {
  const size_t place = text.find(label);
  return place == text.npos ? std::string_view() : text.substr(place + label.size());
}

// Takes the number that `text` starts with, after any spaces. NaN when there is none.
double takeWhole(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  unsigned long long number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  text.remove_prefix(end - text.data());
  return error == std::errc() ? number : NAN;
}

double wholeAfter(std::string_view label, std::string_view text) {
  text = textAfter(label, text);
  return takeWhole(text);
}

class HostMeter {
 public:
  explicit HostMeter(const std::string& proc) : stat(proc + "/stat"), memory(proc + "/meminfo"), load(proc + "/loadavg") {}

  // agent/src/addon/host.ts says what each is.
  std::array<double, 5> read() {
    // Guest time, which follows these eight, is already part of user time.
    constexpr int kColumns = 8, kIdle = 3, kWaitingForDisk = 4;
    std::string_view columns = textAfter("cpu ", stat.read());
    double busyTicks = 0, totalTicks = 0;
    for (int column = 0; column < kColumns; ++column) {
      const double ticks = takeWhole(columns);
      totalTicks += ticks;
      if (column != kIdle && column != kWaitingForDisk) busyTicks += ticks;
    }
    const std::string_view sizes = memory.read(), loads = load.read();
    // The kernel writes two decimals.
    const double loadAverage = wholeAfter("", loads) + wholeAfter(".", loads) / 100;
    return {busyTicks, totalTicks, 1024 * wholeAfter("MemTotal:", sizes), 1024 * wholeAfter("MemAvailable:", sizes), loadAverage};
  }

  void close() {
    for (PolledFile* file : {&stat, &memory, &load}) file->close();
  }

 private:
  PolledFile stat, memory, load;
};

}  // namespace

Napi::Value openHostMeter(const Napi::CallbackInfo& call) {
  const auto meter = std::make_shared<HostMeter>(call[0].As<Napi::String>());
  auto object = Napi::Object::New(call.Env());
  object["read"] = Napi::Function::New(call.Env(), [meter](const Napi::CallbackInfo& call) {
    const auto figures = meter->read();
    auto out = call[0].As<Napi::Float64Array>();
    std::copy_n(figures.begin(), std::min(figures.size(), out.ElementLength()), out.Data());
  });
  object["close"] = Napi::Function::New(call.Env(), [meter](const Napi::CallbackInfo&) { meter->close(); });
  return object;
}

}  // namespace warpwatch
