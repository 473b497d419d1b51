#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>

namespace wick::distributed {

/// Runs tasks in their order, on a thread of its own or else at once. It must never be destroyed.
class Courier {
 public:
  explicit Courier(bool has_thread);

  std::future<void> submit(std::function<void()> task);

 private:
  void work();

  bool has_thread_;
  std::mutex mutex_;
  std::condition_variable task_added_;
  std::deque<std::packaged_task<void()>> tasks_;
};

}  // namespace wick::distributed
