#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>

namespace wick::distributed {

/// A handle with which to wait for a queued task.
class Work {
 public:
  Work() = default;
  explicit Work(std::future<std::exception_ptr> error) : error_(std::move(error)) {}

  /// Waits for the task, if there is one, and throws what that threw.
  void wait();

 private:
  /// The exception is passed as a value and moved out, so that it is destroyed on the waiting thread and not the
  /// queue's.
  std::future<std::exception_ptr> error_;
};

/// Runs tasks in order on a thread of its own. Without a thread, `submit` runs each task at once. It must never be
/// destroyed.
class TaskQueue {
 public:
  explicit TaskQueue(bool has_thread);

  Work submit(std::function<void()> task);

 private:
  void work();

  bool has_thread_;
  std::mutex mutex_;
  std::condition_variable task_added_;
  std::deque<std::packaged_task<std::exception_ptr()>> tasks_;
};

}  // namespace wick::distributed
