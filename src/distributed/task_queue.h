#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <future>

namespace wick::distributed {

/// The end of a task.
class Work {
 public:
  Work() = default;
  explicit Work(std::future<std::exception_ptr> error) : error_(std::move(error)) {}

  /// Waits for the task, if there is one, and throws what that threw.
  void wait();

 private:
  /// As a value, which is moved out, so that this thread and not the courier has the last use of it.
  std::future<std::exception_ptr> error_;
};

/// Runs tasks in their order, on a thread of its own or else at once. It must never be destroyed.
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
