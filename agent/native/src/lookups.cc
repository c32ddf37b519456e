#include "lookups.h"

#include <fcntl.h>
#include <pwd.h>
#include <unistd.h>

#include <cstdlib>

namespace warpwatch {
namespace {

constexpr size_t kBufferBytes = 16 * 1024;

Value startOfFile(const std::string& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return {};
  char buffer[kBufferBytes];
  size_t filled = 0;
  ssize_t got = 0;
  while (filled < sizeof buffer && (got = read(descriptor, buffer + filled, sizeof buffer - filled)) > 0) filled += got;
  close(descriptor);
  return got < 0 ? Value() : Value(std::string(buffer, filled));
}

Value userName(const std::string& id) {
  char buffer[kBufferBytes];
  passwd entry{};
  passwd* found = nullptr;
  getpwuid_r(std::strtoul(id.c_str(), nullptr, 10), &entry, buffer, sizeof buffer, &found);
  return found ? Value(std::string(found->pw_name)) : Value();
}

template <Value (*lookUp)(const std::string&)>
Value lookUpEach(const Question& question) {
  List answers;
  for (const auto& item : question) answers.push_back(lookUp(item));
  return answers;
}

}  // namespace

Lane::Work fileWork() { return lookUpEach<startOfFile>; }
Lane::Work userWork() { return lookUpEach<userName>; }

}  // namespace warpwatch
