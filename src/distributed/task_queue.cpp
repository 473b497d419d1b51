#include "src/distributed/task_queue.h"

#include <thread>

namespace wick::distributed {

void Work::wait() {
  if (!error_.valid()) return;
  if (const std::exception_ptr error = error_.get()) std::rethrow_exception(error);
}

TaskQueue::TaskQueue(bool has_thread) : has_thread_(has_thread) {
  if (has_thread) std::thread([this] { work(); }).detach();
}

Work TaskQueue::submit(std::function<void()> task) {
  std::packaged_task<std::exception_ptr()> packaged([task = std::move(task)]() -> std::exception_ptr {
    try {
      task();
      return nullptr;
    } catch (...) {
      return std::current_exception();
    }
  });
  Work result(packaged.get_future());
  const std::scoped_lock lock(mutex_);
  if (has_thread_) {
    tasks_.push_back(std::move(packaged));
    task_added_.notify_one();
  } else {
    packaged();
  }
  return result;
}

void TaskQueue::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    task_added_.wait(lock, [this] { return !tasks_.empty(); });
    auto task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace wick::distributed
