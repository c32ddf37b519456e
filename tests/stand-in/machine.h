#pragma once

// Reads the machine that $NVML_STAND_IN describes, as lines of `gpus.0.name=value`, again whenever it changes.

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <fstream>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>

enum { kOk = 0, kUninitialized = 1, kInvalid = 2, kNotSupported = 3, kNotFound = 6, kTooSmall = 7, kWrongVersion = 25 };

using Fields = std::map<std::string, std::string>;

inline std::string machinePath() {
  const char* path = std::getenv("NVML_STAND_IN");
  return path ? path : "";
}

inline std::shared_ptr<const Fields> currentFields() {
  static std::mutex mutex;
  // A confined child does not inherit the machine, and finds the driver not loaded.
  // Neither is ever destroyed: a call that hangs still reads them while the process exits.
  static auto& fields = *new std::shared_ptr<const Fields>(new Fields{{"error", "9"}});
  static auto& loadedRevision = *new std::string;
  std::lock_guard lock(mutex);
  std::ifstream file(machinePath());
  std::string line;
  if (!std::getline(file, line) || line == loadedRevision) return fields;
  loadedRevision = line;
  auto fresh = std::make_shared<Fields>();
  while (std::getline(file, line)) fresh->emplace(line.substr(0, line.find('=')), line.substr(line.find('=') + 1));
  return fields = fresh;
}

// Counts in a file, a byte each, so that the count outlasts the process.
inline unsigned nextReading() {
  std::ofstream tally(machinePath() + ".readings", std::ios::app);
  return (tally << '.' << std::flush).tellp();
}

// A part of the machine: all of it, a GPU, a MIG instance or a process.
struct Part {
  std::string prefix;
  std::shared_ptr<const Fields> fields = currentFields();

  Part at(const std::string& key, size_t index) const {
    return {prefix + key + "." + std::to_string(index) + ".", fields};
  }

  std::optional<std::string> text(const std::string& key) const {
    if (const auto length = fields->find(prefix + "trace.length"); length != fields->end()) {
      if (auto played = at("trace", std::time(nullptr) % std::stoul(length->second)).text(key)) return played;
    }
    const auto found = fields->find(prefix + key);
    return found == fields->end() ? std::nullopt : std::optional(found->second);
  }

  unsigned long long number(const std::string& key, unsigned long long otherwise = 0) const {
    const auto value = text(key);
    return value ? std::strtoull(value->c_str(), nullptr, 10) : otherwise;
  }

  template <typename Number>
  int give(const std::string& key, Number* out) const {
    if (!text(key)) return kNotSupported;
    *out = static_cast<Number>(number(key));
    return kOk;
  }

  int give(const std::string& key, char* out, unsigned size) const {
    const auto value = text(key);
    if (!value) return kNotSupported;
    if (value->size() >= size) return kTooSmall;
    std::strcpy(out, value->c_str());
    return kOk;
  }
};

inline std::atomic<int> initCount{0};
inline std::atomic<int> callsInFlight{0};
inline std::atomic<int> latchedError{0};

// Like a real driver's, this library's destructor waits for the calls in flight.
inline struct Unloading {
  ~Unloading() {
    while (callsInFlight > 0) usleep(10'000);
  }
} unloading;

// Logs the call, plays the faults planted on the part at `prefix`, and otherwise answers.
template <typename Answer>
int play(const std::string& call, const std::string& prefix, Answer answer) {
  if (Part{}.text("logsCalls")) std::ofstream(machinePath() + ".log", std::ios::app) << call + " " + prefix + "\n";
  const auto hangs = [&] {
    const auto where = Part{prefix}.text("hangsIn");
    return where && call.find(*where) != std::string::npos;
  };
  // The answer is from before the hang, as a late one would be.
  const Part part{prefix};
  ++callsInFlight;
  while (hangs()) usleep(10'000);
  --callsInFlight;

  const Part machine{"", part.fields};
  if (const int error = machine.number("errorUntilRestart")) latchedError = error;
  if (latchedError) return latchedError;
  if (const int error = machine.number("error")) return error;
  if (initCount == 0 && call.find("nvmlInit") != 0) return kUninitialized;
  if (const int error = part.number("errors." + call, part.number("error"))) return error;
  return answer(part);
}
