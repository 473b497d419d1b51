#include "src/data/workers.h"

#include "src/core/check.h"
#include "src/core/generator_guard.h"
#include "src/core/start_thread.h"

#include <algorithm>
#include <atomic>

namespace wick::data {

void Task::run(size_t worker) {
  try {
    const Generator generator(seed);
    const DefaultGeneratorGuard guard(generator);
    batch = job.make(worker);
    used_random_numbers = generator.reserve(0).counter > 0;
  } catch (...) {
    error = std::current_exception();
  }
}

Workers::Workers(size_t count) {
  threads_.reserve(count);
  try {
    for (size_t i = 0; i < count; ++i) threads_.push_back(start_thread([this, i] { work(i); }));
  } catch (const std::exception& error) {
    stop();
    fail("DataLoader", "cannot start {} workers: {}; ask for fewer", count, error.what());
  }
}

void Workers::submit(std::shared_ptr<Task> task) {
  const std::lock_guard lock(mutex_);
  queued_.push_back(std::move(task));
  task_added_.notify_one();
}

void Workers::cancel() {
  const std::lock_guard lock(mutex_);
  queued_.clear();
}

Tasks::iterator Workers::wait_for_any(const Tasks::iterator& first, const Tasks::iterator& last,
                                      optional<std::chrono::milliseconds> timeout) {
  auto found = last;
  const auto any_finished = [&] {
    found = std::find_if(first, last, [](const auto& task) { return task->is_finished; });
    return found != last;
  };
  std::unique_lock lock(mutex_);
  if (!timeout) {
    task_finished_.wait(lock, any_finished);
  } else if (!task_finished_.wait_for(lock, *timeout, any_finished)) {
    fail("DataLoader", "no batch came within {} ms; raise the timeout", timeout->count());
  }
  return found;
}

void Workers::abandon(std::unique_ptr<Workers> workers) {
  // They form a list, so that leak checkers can reach them.
  static constinit std::atomic<Workers*> latest = nullptr;
  Workers* const kept = workers.release();
  kept->abandoned_before_ = latest.exchange(kept);
}

void Workers::work(size_t worker) {
  std::unique_lock lock(mutex_);
  while (true) {
    task_added_.wait(lock, [this] { return stopping_ || !queued_.empty(); });
    if (stopping_) return;
    const std::shared_ptr<Task> task = std::move(queued_.front());
    queued_.pop_front();
    lock.unlock();
    task->run(worker);
    lock.lock();
    task->is_finished = true;
    task_finished_.notify_one();
  }
}

void Workers::stop() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  task_added_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

}  // namespace wick::data
