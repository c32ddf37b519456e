#include "system.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <ctime>

#include "lane_binding.h"

namespace warpwatch {
namespace {

Napi::Error systemError(Napi::Env env, const std::string& what, int number) {
  return Napi::Error::New(env, what + ": " + std::strerror(number));
}

std::vector<char*> pointersTo(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  for (auto& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// Marking, unlike closing, leaves the process whole if execve fails.
void keepOnlyStandardDescriptors() {
  const auto mark = [](int descriptor) { fcntl(descriptor, F_SETFD, descriptor > STDERR_FILENO ? FD_CLOEXEC : 0); };
  if (DIR* folder = opendir("/proc/self/fd")) {
    while (const dirent* entry = readdir(folder)) {
      if (entry->d_name[0] != '.') mark(std::atoi(entry->d_name));
    }
    closedir(folder);
  } else {
    constexpr int kMostDescriptors = 65536;
    for (int descriptor = 0; descriptor < kMostDescriptors; ++descriptor) mark(descriptor);
  }
}

}  // namespace

Napi::Value bootSeconds(const Napi::CallbackInfo& call) {
  timespec now{};
  if (clock_gettime(CLOCK_BOOTTIME, &now) != 0) throw systemError(call.Env(), "Cannot read the boot clock", errno);
  return Napi::Number::New(call.Env(), now.tv_sec + now.tv_nsec / 1e9);
}

Napi::Value tryLock(const Napi::CallbackInfo& call) {
  const bool locked = flock(call[0].As<Napi::Number>().Int32Value(), LOCK_EX | LOCK_NB) == 0;
  if (!locked && errno != EWOULDBLOCK) throw systemError(call.Env(), "Cannot lock the file", errno);
  return Napi::Boolean::New(call.Env(), locked);
}

void replaceProcess(const Napi::CallbackInfo& call) {
  const std::string path = call[0].As<Napi::String>();
  auto arguments = stringsOf(call[1]);
  auto environment = stringsOf(call[2]);
  keepOnlyStandardDescriptors();
  sigset_t none, before;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, &before);
  execve(path.c_str(), pointersTo(arguments).data(), pointersTo(environment).data());
  const int failure = errno;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  throw systemError(call.Env(), "Cannot run " + path, failure);
}

}  // namespace warpwatch
