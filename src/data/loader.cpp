#include <wick/data/loader.h>

#include "src/core/check.h"

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>
#include <utility>

namespace wick {

data::FullDataLoaderOptions::FullDataLoaderOptions(const DataLoaderOptions& options)
    : batch_size(options.batch_size()),
      workers(options.workers()),
      max_jobs(options.max_jobs().value_or(2 * workers)),
      timeout(options.timeout()),
      enforce_ordering(options.enforce_ordering()),
      drop_last(options.drop_last()) {
  // Far more than is ever useful. It catches a negative count, which arrives here as a huge one.
  constexpr size_t kMostWorkers = 1024;
  check(batch_size > 0, "DataLoader", "batch_size is 0; ask for at least one example");
  check(workers <= kMostWorkers, "DataLoader", "workers is {}; ask for 0 to {}", static_cast<int64_t>(workers),
        kMostWorkers);
  check(workers == 0 || max_jobs > 0, "DataLoader", "max_jobs is 0, so the workers could do nothing; raise it");
}

namespace detail {

void throw_past_last_batch() { fail("DataLoader", "the iterator is past the last batch; compare it with end() first"); }

class Prefetcher::State {
 public:
  State(const data::FullDataLoaderOptions& options, std::function<Job()> next_job)
      : options_(options), next_job_(std::move(next_job)) {}
  ~State() { join(); }

  void start_workers() {
    try {
      for (size_t i = 0; i < options_.workers; ++i) workers_.emplace_back([this, i] { work(i); });
    } catch (const std::system_error& error) {
      fail("DataLoader", "cannot start {} workers: {}; ask for fewer", options_.workers, error.what());
    }
  }

  size_t start_epoch() {
    const std::lock_guard lock(mutex_);
    // A task that is running finishes unseen.
    unclaimed_.clear();
    undelivered_.clear();
    all_requested_ = false;
    return ++epoch_;
  }

  std::shared_ptr<void> next(size_t epoch) {
    check(!stopping_, "DataLoader", "it has been joined; make a new one");
    check(epoch == epoch_, "DataLoader", "begin() has started a later epoch than this iterator's; use the new one");
    if (workers_.empty()) {
      const Job job = next_job_();
      return job ? job(0) : nullptr;
    }
    request_ahead();
    if (undelivered_.empty()) return nullptr;
    const std::shared_ptr<Task> task = take_finished();
    request_ahead();
    // Moved out, so that this thread and not a worker has the last use of them.
    if (task->error) std::rethrow_exception(std::exchange(task->error, nullptr));
    return std::move(task->batch);
  }

  void join() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    task_added_.notify_all();
    for (std::thread& worker : workers_) worker.join();
    workers_.clear();
  }

 private:
  struct Task {
    Job job;
    std::shared_ptr<void> batch;
    std::exception_ptr error;
    bool finished = false;
  };

  void work(size_t worker) {
    std::unique_lock lock(mutex_);
    while (true) {
      task_added_.wait(lock, [this] { return stopping_ || !unclaimed_.empty(); });
      if (stopping_) return;
      const std::shared_ptr<Task> task = std::move(unclaimed_.front());
      unclaimed_.pop_front();
      lock.unlock();
      try {
        task->batch = task->job(worker);
      } catch (...) {
        task->error = std::current_exception();
      }
      lock.lock();
      task->finished = true;
      task_finished_.notify_one();
    }
  }

  void request_ahead() {
    while (!all_requested_ && undelivered_.size() < options_.max_jobs) {
      const auto task = std::make_shared<Task>();
      task->job = next_job_();
      all_requested_ = !task->job;
      if (all_requested_) return;
      undelivered_.push_back(task);
      const std::lock_guard lock(mutex_);
      unclaimed_.push_back(task);
      task_added_.notify_one();
    }
  }

  std::shared_ptr<Task> take_finished() {
    const auto last = options_.enforce_ordering ? undelivered_.begin() + 1 : undelivered_.end();
    auto found = last;
    const auto any_finished = [&] {
      found = std::find_if(undelivered_.begin(), last, [](const auto& task) { return task->finished; });
      return found != last;
    };
    std::unique_lock lock(mutex_);
    if (!options_.timeout) {
      task_finished_.wait(lock, any_finished);
    } else if (!task_finished_.wait_for(lock, *options_.timeout, any_finished)) {
      fail("DataLoader", "no batch came within {} ms; raise the timeout", options_.timeout->count());
    }
    std::shared_ptr<Task> task = std::move(*found);
    undelivered_.erase(found);
    return task;
  }

  // Only the thread that iterates uses these.
  data::FullDataLoaderOptions options_;
  std::function<Job()> next_job_;
  std::vector<std::thread> workers_;
  std::deque<std::shared_ptr<Task>> undelivered_;
  size_t epoch_ = 0;
  bool all_requested_ = false;

  // The mutex guards these, and each task's `finished`.
  std::mutex mutex_;
  std::condition_variable task_added_;
  std::condition_variable task_finished_;
  std::deque<std::shared_ptr<Task>> unclaimed_;
  bool stopping_ = false;
};

Prefetcher::Prefetcher(const data::FullDataLoaderOptions& options, std::function<Job()> next_job)
    : state_(std::make_unique<State>(options, std::move(next_job))) {
  // Once the state is complete, so that a failure here joins the workers that did start.
  state_->start_workers();
}

Prefetcher::~Prefetcher() = default;
size_t Prefetcher::start_epoch() { return state_->start_epoch(); }
std::shared_ptr<void> Prefetcher::next(size_t epoch) { return state_->next(epoch); }
void Prefetcher::join() { state_->join(); }

}  // namespace detail
}  // namespace wick
