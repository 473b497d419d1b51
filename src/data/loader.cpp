#include <wick/data/loader.h>

#include "src/core/check.h"
#include "src/data/workers.h"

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

/// Only the thread that iterates uses it.
class Prefetcher::State {
 public:
  State(const data::FullDataLoaderOptions& options, EpochProgress& progress, std::function<Job()> next_job)
      : options_(options), progress_(progress), next_job_(std::move(next_job)) {
    if (options.workers > 0) workers_ = std::make_unique<data::Workers>(options.workers);
  }
  ~State() { join(); }

  size_t start_epoch(bool in_order) {
    undelivered_.clear();
    // A task that is already running finishes, and its result is discarded.
    if (options_.workers > 0) workers().cancel();
    all_requested_ = false;
    in_order_ = in_order;
    return ++epoch_;
  }

  std::shared_ptr<void> next(size_t epoch) {
    check_not_joined();
    check(epoch == epoch_, "DataLoader", "begin() has started a later epoch than this iterator's; use the new one");
    std::shared_ptr<data::Task> task = take();
    for (; task != nullptr && task->batch == nullptr && !task->error; task = take()) all_requested_ = true;
    if (task == nullptr) {
      progress_.end_epoch();
      return nullptr;
    }
    progress_.mark_delivered(task->job.number);
    // Advance the default generator, so that the next epoch gets another seed. A dataset that uses no random numbers
    // leaves it alone.
    if (task->used_random_numbers) default_generator().reserve(1);
    // The error and the batch are moved out, so that they are destroyed on this thread and not on a worker.
    if (task->error) std::rethrow_exception(std::exchange(task->error, nullptr));
    return std::move(task->batch);
  }

  void join() {
    is_joined_ = true;
    if (workers_ != nullptr && workers_->belong_to_parent_process()) data::Workers::abandon(std::move(workers_));
    workers_.reset();
  }

 private:
  void check_not_joined() const { check(!is_joined_, "DataLoader", "it has been joined; make a new one"); }

  /// A forked child has none of the threads, so it starts its own and resubmits the batches that the loop has not
  /// received.
  data::Workers& workers() {
    check_not_joined();
    if (workers_->belong_to_parent_process()) {
      data::Workers::abandon(std::exchange(workers_, std::make_unique<data::Workers>(options_.workers)));
      for (std::shared_ptr<data::Task>& task : undelivered_) {
        task = std::make_shared<data::Task>(task->job, task->seed);
        workers_->submit(task);
      }
    }
    return *workers_;
  }

  /// Null once the epoch is over.
  std::shared_ptr<data::Task> next_task() {
    Job job = next_job_();
    if (!job.make) return nullptr;
    const uint64_t seed = progress_.seed_of(job.number);
    return std::make_shared<data::Task>(std::move(job), seed);
  }

  std::shared_ptr<data::Task> take() { return options_.workers > 0 ? take_from_workers() : run_here(); }

  std::shared_ptr<data::Task> run_here() {
    std::shared_ptr<data::Task> task = all_requested_ ? nullptr : next_task();
    if (task != nullptr) task->run(/*worker=*/0);
    return task;
  }

  std::shared_ptr<data::Task> take_from_workers() {
    data::Workers& threads = workers();
    request_ahead(threads);
    if (undelivered_.empty()) return nullptr;
    const auto last = in_order_ ? undelivered_.begin() + 1 : undelivered_.end();
    const auto found = threads.wait_for_any(undelivered_.begin(), last, options_.timeout);
    std::shared_ptr<data::Task> task = std::move(*found);
    undelivered_.erase(found);
    request_ahead(threads);
    return task;
  }

  void request_ahead(data::Workers& threads) {
    while (!all_requested_ && undelivered_.size() < options_.max_jobs) {
      const std::shared_ptr<data::Task> task = next_task();
      all_requested_ = task == nullptr;
      if (all_requested_) return;
      undelivered_.push_back(task);
      threads.submit(task);
    }
  }

  data::FullDataLoaderOptions options_;
  EpochProgress& progress_;
  std::function<Job()> next_job_;
  std::unique_ptr<data::Workers> workers_;
  data::Tasks undelivered_;
  size_t epoch_ = 0;
  bool in_order_ = true;
  bool all_requested_ = false;
  bool is_joined_ = false;
};

Prefetcher::Prefetcher(const data::FullDataLoaderOptions& options, EpochProgress& progress,
                       std::function<Job()> next_job)
    : state_(std::make_unique<State>(options, progress, std::move(next_job))) {}

Prefetcher::~Prefetcher() = default;
size_t Prefetcher::start_epoch(bool in_order) { return state_->start_epoch(in_order); }
std::shared_ptr<void> Prefetcher::next(size_t epoch) { return state_->next(epoch); }
void Prefetcher::join() { state_->join(); }

}  // namespace detail
}  // namespace wick
