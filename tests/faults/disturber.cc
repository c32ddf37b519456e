// Preloaded into a process under test, to step its wall clock or fill its disk without touching the machine's.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <unistd.h>

#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <ctime>

namespace {

// The test rewrites the file that this is mapped from.
struct Controls {
  int64_t clockStepSeconds;
  int64_t diskFull;
};

const volatile Controls& controls() {
  static const void* mapped = [] {
    const int file = open(getenv("DISTURBER_CONTROLS"), O_RDONLY | O_CLOEXEC);
    void* memory = mmap(nullptr, sizeof(Controls), PROT_READ, MAP_SHARED, file, 0);
    close(file);
    return memory;
  }();
  return *static_cast<const volatile Controls*>(mapped);
}

template <typename Function>
Function* real(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  static auto* next = real<decltype(clock_gettime)>("clock_gettime");
  const int result = next(clock, time);
  if (clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE) time->tv_sec += controls().clockStepSeconds;
  return result;
}

extern "C" int gettimeofday(timeval* time, void* zone) noexcept {
  static auto* next = real<decltype(gettimeofday)>("gettimeofday");
  const int result = next(time, zone);
  time->tv_sec += controls().clockStepSeconds;
  return result;
}

extern "C" time_t time(time_t* copy) noexcept {
  timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  return copy ? *copy = now.tv_sec : now.tv_sec;
}

// As on a disk that fills up, a write gets part of the way before the next one fails.
extern "C" ssize_t write(int file, const void* bytes, size_t count) {
  static auto* next = real<decltype(write)>("write");
  thread_local bool torn = false;
  struct stat status;
  if (!controls().diskFull || fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) return next(file, bytes, count);
  torn = !torn;
  if (torn) return next(file, bytes, count / 2);
  errno = ENOSPC;
  return -1;
}
