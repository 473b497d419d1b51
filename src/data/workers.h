#pragma once

#include <wick/data/loader.h>

#include <unistd.h>

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace wick::data {

/// The job that makes one batch, and its result.
struct Task {
  Task(detail::Prefetcher::Job work, uint64_t batch_seed) : job(std::move(work)), seed(batch_seed) {}

  /// The job gets a default generator of its own, so its random numbers depend on neither the thread nor the timing.
  void run(size_t worker);

  const detail::Prefetcher::Job job;
  const uint64_t seed;
  std::shared_ptr<void> batch;
  std::exception_ptr error;
  bool used_random_numbers = false;
  /// The workers' mutex guards it.
  bool is_finished = false;
};
using Tasks = std::deque<std::shared_ptr<Task>>;

/// A loader's threads.
class Workers {
 public:
  explicit Workers(size_t count);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() { stop(); }

  void submit(std::shared_ptr<Task> task);
  /// Drops the tasks that no thread has begun.
  void cancel();
  /// Waits for any task in the range to finish, and returns the first such. Throws after the timeout.
  Tasks::iterator wait_for_any(const Tasks::iterator& first, const Tasks::iterator& last,
                               optional<std::chrono::milliseconds> timeout);

  /// Whether this process is a fork of the one that has the threads. The object can then be neither used nor destroyed.
  bool belong_to_parent_process() const { return getpid() != process_; }
  /// Keeps such an object until the process ends.
  static void abandon(std::unique_ptr<Workers> workers);

 private:
  void work(size_t worker);
  void stop();

  const pid_t process_ = getpid();
  std::vector<std::thread> threads_;
  Workers* abandoned_before_ = nullptr;

  std::mutex mutex_;
  std::condition_variable task_added_;
  std::condition_variable task_finished_;
  Tasks queued_;
  bool stopping_ = false;
};

}  // namespace wick::data
