#include <wick/autograd/anomaly.h>

#include <atomic>

namespace wick::autograd {
namespace {

constinit std::atomic<bool> switched_on{false};
constinit std::atomic<bool> checks_nan{true};
/// Guards are counted, since those of different threads may end in any order.
constinit std::atomic<int> live_guards{0};

}  // namespace

bool AnomalyMode::is_enabled() { return switched_on || live_guards > 0; }
bool AnomalyMode::should_check_nan() { return checks_nan; }

void AnomalyMode::set_enabled(bool enabled, bool check_nan) {
  switched_on = enabled;
  checks_nan = check_nan;
}

DetectAnomalyGuard::DetectAnomalyGuard(bool check_nan) : previous_check_nan_(checks_nan.exchange(check_nan)) {
  ++live_guards;
}

DetectAnomalyGuard::~DetectAnomalyGuard() {
  --live_guards;
  checks_nan = previous_check_nan_;
}

}  // namespace wick::autograd
