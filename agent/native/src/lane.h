#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "value.h"

namespace warpwatch {

using Question = std::vector<std::string>;

// One thread for calls that may never return. It takes one question at a time and queues none, so a stuck call
// costs this thread and nothing more.
class Lane {
 public:
  using Work = std::function<Value(const Question&)>;

  explicit Lane(Work work);
  Lane(const Lane&) = delete;
  Lane& operator=(const Lane&) = delete;
  ~Lane() { close(); }

  // Does nothing while the lane is busy. `ticket` is let go once the answer is ready.
  void ask(Question question, std::shared_ptr<void> ticket);
  std::optional<Value> take();
  bool isBusy() const;
  // Never waits: the thread ends when it next can.
  void close();

 private:
  struct Shared;
  std::shared_ptr<Shared> shared;
};

// Makes exit() skip the destructors registered so far while a lane is busy: a driver's may wait for the stuck call.
void guardExit();

}  // namespace warpwatch
