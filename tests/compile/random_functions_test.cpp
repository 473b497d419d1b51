// Seeded functions of views, writes in place, broadcasting, products, sums and random numbers, compiled and not.

#include "tests/compile/models.h"

#include <random>

namespace wick::test {
namespace {

/// One run of the function that a seed stands for, on arguments [rows, 4] and [4].
class Evaluation {
 public:
  Evaluation(unsigned seed, const Tensors& arguments, const Tensor& weight, const Tensor& state)
      : random_(seed), weight_(weight), live_{arguments[0], arguments[1], weight[0], arguments[0].clone(), state * 1} {
    for (int i = 0; i < 14; ++i) step();
    if (below(2) == 0) state.mul_(0.5).add_(live_.back().detach().sum());
  }

  Tensors results() { return {live_.back(), pick(), pick() * 1}; }

 private:
  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }
  /// Most often a recent one, so that chains form.
  Tensor pick() { return live_[live_.size() - 1 - below(below(2) == 0 ? 2 : std::ssize(live_))]; }

  /// A tensor that broadcasts to this one's sizes.
  Tensor partner_of(const Tensor& x) {
    const Tensor other = pick();
    const bool fits = other.dim() <= x.dim() && x.sizes().slice(x.dim() - other.dim()) == other.sizes();
    return fits ? other : other.mean();
  }

  Tensor view_of(const Tensor& x) {
    if (x.dim() == 0) return x.unsqueeze(0);
    switch (below(5)) {
      case 0:
        return x.transpose(0, -1);
      case 1:
        return x.select(-1, 0);
      case 2:
        return x.slice(0, 0, nullopt, 2);
      case 3:
        return x.dim() < 3 ? x.unsqueeze(1) : x.permute({1, 2, 0});
      default:
        return x.reshape(-1);
    }
  }

  /// Writes to a part of a new tensor, which nothing has saved, and keeps a view that was taken before.
  Tensor written(const Tensor& x) {
    Tensor whole = x * 1.5;
    const Tensor part = below(2) == 0 ? whole : view_of(whole);
    const Tensor earlier = whole + 1;
    const Tensor source = partner_of(part);
    switch (below(4)) {
      case 0:
        part.add_(source, 0.5);
        break;
      case 1:
        part.copy_(source);
        break;
      case 2:
        part.mul_(source).clamp_(-1, 1);
        break;
      default:
        part.masked_fill_(source < 0, 0.25);
    }
    live_.insert(live_.end(), {part, earlier - (whole + 1)});
    return whole;
  }

  Tensor next_from(const Tensor& x) {
    switch (below(13)) {
      case 0:
        return x.tanh();
      case 1:
        return x.relu() - 0.25;
      case 2:
        return x * partner_of(x);
      case 3:
        return x + partner_of(x);
      case 4:
        return where(x > 0.125, x.sin(), partner_of(x));
      case 5:
        return x.dim() == 0 ? x.exp().log() : x.mean(below(x.dim()), below(2) == 0);
      case 6:
        return x.dim() > 0 && x.size(-1) == 4 ? linear(x, weight_, weight_[1]) : x.neg();
      case 7:
        return below(2) == 0 ? dropout(x, 0.25, true) : x + randn_like(x);
      case 8:
        return x.detach().sigmoid() * x.sigmoid();
      case 9:
      case 10:
        return view_of(x);
      default:
        return written(x);
    }
  }

  void step() { live_.push_back(next_from(pick())); }

  std::mt19937 random_;
  Tensor weight_;
  Tensors live_;
};

/// The results, the gradients through some of them, and the state afterwards.
Tensors outcome_of(const std::function<Tensors(const Tensors&)>& function, const Tensor& weight, const Tensor& state,
                   int64_t rows, unsigned seed) {
  const Tensors arguments{noise({rows, 4}, seed).to(weight).requires_grad_(),
                          noise({4}, seed + 1).to(weight).requires_grad_(seed % 2 == 0)};
  state.fill_(0.5);
  manual_seed(seed);
  Tensors outcome = function(arguments);
  Tensor loss = zeros({}, weight.options());
  for (size_t i = seed % 3 == 0 ? 1 : 0; i < outcome.size(); ++i)
    loss = loss + (outcome[i] * noise(outcome[i].sizes(), i).to(weight)).sum();
  if (loss.requires_grad())
    std::ranges::copy(autograd::grad({loss}, {arguments[0], weight}, {}, nullopt, false, true),
                      std::back_inserter(outcome));
  outcome.push_back(state.clone());
  return outcome;
}

TEST(RandomFunctions, AgreeWithEagerModeInValuesAndGradients) {
  const Device device = is_testing_cuda() ? kCUDA : kCPU;
  // On a GPU each fused kernel takes a run of NVRTC.
  const unsigned count = device.is_cpu() ? 400 : 12;
  int64_t fusions = 0;
  int64_t replays = 0;
  for (unsigned seed = 0; seed < count; ++seed) {
    const ScalarType dtype = seed % 5 == 0 ? kDouble : kFloat;
    const Tensor weight = noise({4, 4}, seed, dtype).to(device).requires_grad_();
    const Tensor state = zeros({4}, weight.options());
    const auto function = [&](const Tensors& arguments) {
      return Evaluation(seed, arguments, weight, state).results();
    };
    const auto fast = compile(
        function, CompileOptions().mode(seed % 2 == 0 ? "default" : "reduce-overhead").dynamic(true).fullgraph(true));
    const AutoGradMode mode(seed % 7 >= 2);
    unsigned call = seed;
    for (const int64_t rows : {4, 4, 4, 4, 7, 7, 1, 1, 5, 11, 3, 7}) {
      call += 2;
      const Tensors expected = outcome_of(function, weight, state, rows, call);
      const Tensors actual = outcome_of(fast, weight, state, rows, call);
      ASSERT_EQ(actual.size(), expected.size());
      for (size_t i = 0; i < expected.size(); ++i) {
        ASSERT_EQ(actual[i].defined(), expected[i].defined()) << seed << ' ' << i;
        ASSERT_TRUE(!expected[i].defined() || matches(actual[i], expected[i], 200 * epsilon_of(dtype)))
            << "seed " << seed << ", " << rows << " rows, tensor " << i << '\n'
            << fast.explain();
      }
      weight.data().mul_(0.9);
    }
    EXPECT_GE(fast.stats().replays, 6);
    replays += fast.stats().replays;
    fusions += count_of(fast.explain(), "fused[");
  }
  EXPECT_GT(fusions, 3 * count);
  // Most of the last four calls find a dynamic graph.
  EXPECT_GT(replays, 8 * count);
}

}  // namespace
}  // namespace wick::test
