#include "src/distributed/courier.h"

#include <thread>

namespace wick::distributed {

Courier::Courier(bool has_thread) : has_thread_(has_thread) {
  if (has_thread) std::thread([this] { work(); }).detach();
}

std::future<void> Courier::submit(std::function<void()> task) {
  std::packaged_task<void()> packaged(std::move(task));
  std::future<void> outcome = packaged.get_future();
  const std::scoped_lock lock(mutex_);
  if (has_thread_) {
    tasks_.push_back(std::move(packaged));
    task_added_.notify_one();
  } else {
    packaged();
  }
  return outcome;
}

void Courier::work() {
  while (true) {
    std::unique_lock lock(mutex_);
    task_added_.wait(lock, [this] { return !tasks_.empty(); });
    std::packaged_task<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    task();
  }
}

}  // namespace wick::distributed
