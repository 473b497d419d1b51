#include <wick/core/generator.h>

#include "src/core/check.h"
#include "src/core/draw_log.h"
#include "src/core/generator_guard.h"
#include "src/core/new_tensor.h"

#include <atomic>
#include <cstring>
#include <random>
#include <utility>

namespace wick {
namespace {

/// The generator that replaces the default one on this thread, or null.
constinit thread_local const Generator* substitute = nullptr;

uint64_t fresh_seed() {
  std::random_device entropy;
  return (uint64_t{entropy()} << 32) | entropy();
}

}  // namespace

struct Generator::State {
  std::atomic<uint64_t> seed;
  std::atomic<uint64_t> counter;
};

Generator::Generator(uint64_t seed) : state_(std::make_shared<State>()) { set_current_seed(seed); }

Generator::State& Generator::state() const {
  if (substitute != nullptr && (!defined() || state_ == default_generator().state_)) return *substitute->state_;
  return *(defined() ? state_ : default_generator().state_);
}

uint64_t Generator::current_seed() const { return state().seed; }

void Generator::set_current_seed(uint64_t seed) const {
  state().seed = seed;
  state().counter = 0;
}

uint64_t Generator::seed() const {
  const uint64_t fresh = fresh_seed();
  set_current_seed(fresh);
  return fresh;
}

Generator Generator::clone() const {
  Generator copy(current_seed());
  copy.state().counter = state().counter.load();
  return copy;
}

Tensor Generator::get_state() const {
  const PhiloxState position = reserve(0);
  Tensor saved = allocate_tensor(TensorSpec::dense({sizeof(position)}, kByte), kCPU);
  std::memcpy(saved.data_ptr(), &position, sizeof(position));
  return saved;
}

void Generator::set_state(const Tensor& saved) const {
  PhiloxState position{};
  check(saved.nbytes() == sizeof(position) && saved.scalar_type() == kByte && saved.is_cpu() && saved.is_contiguous(),
        "set_state",
        "the state is {} {} on {}; pass the {} bytes that get_state gave, as PyTorch's own generators are of another "
        "kind",
        saved.scalar_type(), saved.sizes(), saved.device(), sizeof(position));
  std::memcpy(&position, saved.const_data_ptr(), sizeof(position));
  state().seed = position.seed;
  state().counter = position.counter;
}

PhiloxState Generator::reserve(uint64_t counters) const {
  const auto advance = [&] { return PhiloxState{state().seed, state().counter.fetch_add(counters)}; };
  return DrawLog::draw(defined() ? state_ : default_generator().state_, advance);
}

const Generator& default_generator() {
  // Never destroyed, since a static object's destructor may still draw from it.
  static const auto* const generator = new Generator(fresh_seed());
  return *generator;
}

void manual_seed(uint64_t seed) { default_generator().set_current_seed(seed); }

DefaultGeneratorGuard::DefaultGeneratorGuard(Generator generator)
    : generator_(std::move(generator)), outer_(std::exchange(substitute, &generator_)) {}

DefaultGeneratorGuard::~DefaultGeneratorGuard() { substitute = outer_; }

}  // namespace wick
