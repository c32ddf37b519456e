#include "lane.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace warpwatch {
namespace {

std::atomic<int> busyLanes{0};

void leaveIfBusy(int status, void*) {
  if (busyLanes == 0) return;
  // The kernel keeps these open for as long as a thread is unkillable, and a pipe's reader would wait with it.
  ::close(STDOUT_FILENO);
  ::close(STDERR_FILENO);
  _exit(status);
}

}  // namespace

void guardExit() { on_exit(leaveIfBusy, nullptr); }

struct Lane::Shared {
  std::mutex mutex;
  std::condition_variable changed;
  std::optional<Question> question;
  std::optional<Value> answer;
  std::shared_ptr<void> ticket;
  bool closed = false;

  void serve(const Work& work) {
    std::unique_lock lock(mutex);
    while (true) {
      changed.wait(lock, [this] { return question || closed; });
      if (!question) return;
      lock.unlock();
      Value result = work(*question);
      lock.lock();
      answer = std::move(result);
      question.reset();
      --busyLanes;
      ticket.reset();
    }
  }
};

Lane::Lane(Work work) : shared(std::make_shared<Shared>()) {
  static std::once_flag guarded;
  std::call_once(guarded, guardExit);
  std::thread([shared = shared, work = std::move(work)] {
    pthread_setname_np(pthread_self(), "warpwatch-lane");
    shared->serve(work);
  }).detach();
}

void Lane::ask(Question question, std::shared_ptr<void> ticket) {
  {
    std::lock_guard lock(shared->mutex);
    if (shared->question || shared->closed) return;
    shared->question = std::move(question);
    shared->answer.reset();
    shared->ticket = std::move(ticket);
    ++busyLanes;
  }
  shared->changed.notify_one();
}

std::optional<Value> Lane::take() {
  std::lock_guard lock(shared->mutex);
  return std::exchange(shared->answer, std::nullopt);
}

bool Lane::isBusy() const {
  std::lock_guard lock(shared->mutex);
  return shared->question.has_value();
}

void Lane::close() {
  std::lock_guard lock(shared->mutex);
  shared->closed = true;
  shared->changed.notify_one();
}

}  // namespace warpwatch
