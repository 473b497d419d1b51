// Runs seeded random programs of views and in-place writes, and compares them with a reference model. In the model a
// view is a list of cells, and each cell carries its derivatives, as in forward-mode differentiation.

#include <wick/wick.h>

#include <gtest/gtest.h>

#include "tests/support/assertions.h"
#include "tests/support/scopes.h"
#include "tests/support/tensors.h"

#include <numeric>
#include <random>
#include <valarray>

namespace wick::test {
namespace {

constexpr int64_t kLeafElements = 24;

/// A value, then its derivative by each element of the leaf.
using Cell = std::valarray<double>;

Cell times(const Cell& a, const Cell& b) {
  Cell product = (a * b[0]) + (b * a[0]);
  product[0] = a[0] * b[0];
  return product;
}

struct Model {
  /// A view with `sizes`, in which each index stands for `source(index)` here.
  Model viewed(const Ints& new_sizes, const std::function<Ints(Ints)>& source) const {
    Model view{new_sizes, {}};
    Ints index(new_sizes.size(), 0);
    for (int64_t count = std::reduce(new_sizes.begin(), new_sizes.end(), int64_t{1}, std::multiplies()); count > 0;
         --count) {
      const Ints from = source(index);
      int64_t position = 0;
      for (size_t dim = 0; dim < sizes.size(); ++dim) position = (position * sizes[dim]) + from[dim];
      view.cells.push_back(cells[position]);
      for (size_t dim = index.size(); dim-- > 0;) {
        if (++index[dim] < new_sizes[dim]) break;
        index[dim] = 0;
      }
    }
    return view;
  }

  Model copy() const {
    Model fresh{sizes, {}};
    for (const auto& cell : cells) fresh.cells.push_back(std::make_shared<Cell>(*cell));
    return fresh;
  }

  Ints sizes;
  /// In row-major order.
  std::vector<std::shared_ptr<Cell>> cells;
};

struct Both {
  Tensor tensor;
  Model model;
};

class Program {
 public:
  explicit Program(unsigned seed) : random_(seed), leaf_(noise({2, 3, 4}, seed, kDouble).requires_grad_()) {
    Model start{leaf_.sizes().vec(), {}};
    for (const double value : values_of(leaf_)) {
      Cell& cell = *start.cells.emplace_back(std::make_shared<Cell>(1 + kLeafElements));
      cell[0] = value;
      cell[start.cells.size()] = 1;
    }
    live_ = {{leaf_.clone(), start.copy()}, {leaf_.clone(), start}};
    // This tensor does not require grad until a value that does is written to it.
    for (const auto& cell : (start = start.copy()).cells) (*cell)[std::slice(1, kLeafElements, 1)] = 0;
    live_.push_back({leaf_.detach().clone(), start});
  }

  void step() {
    const Both chosen = live_[below(std::ssize(live_))];
    if (below(5) < 3) return live_.push_back(view_of(chosen));
    write_to(chosen);
  }

  void verify() const {
    Tensor loss = leaf_.sum() * 0;
    Cell expected(1 + kLeafElements);
    for (size_t i = 0; i < live_.size(); ++i) {
      const auto& [tensor, model] = live_[i];
      const Tensor weights = noise(tensor.sizes(), i, kDouble);
      Reals values;
      for (const double weight : values_of(weights)) {
        const Cell& cell = *model.cells[values.size()];
        expected += cell * weight;
        values.push_back(cell[0]);
      }
      ASSERT_EQ(tensor.sizes().vec(), model.sizes);
      ASSERT_TRUE(holds(tensor, values, 1e-12));
      loss = loss + (tensor * weights).sum();
    }
    loss.backward();
    ASSERT_TRUE(holds(leaf_.grad(), Reals(std::begin(expected) + 1, std::end(expected)), 1e-9));
  }

  int writes = 0;

 private:
  int64_t below(int64_t limit) { return static_cast<int64_t>(random_() % limit); }

  Both view_of(const Both& base) {
    const auto& [tensor, model] = base;
    Ints sizes = model.sizes;
    if (sizes.empty()) return {tensor.unsqueeze(0), {{1}, model.cells}};
    const int64_t dim = below(tensor.dim());
    const int64_t other = below(tensor.dim());
    const int64_t start = below(sizes[dim]);
    switch (below(5)) {
      case 0:
        std::swap(sizes[dim], sizes[other]);
        return {tensor.transpose(dim, other),
                model.viewed(sizes, [=](Ints at) { return std::swap(at[dim], at[other]), at; })};
      case 1:
        sizes.erase(sizes.begin() + dim);
        return {tensor.select(dim, start),
                model.viewed(sizes, [=](Ints at) { return at.insert(at.begin() + dim, start), at; })};
      case 2: {
        const int64_t step = 1 + below(2);
        sizes[dim] = (sizes[dim] - start + step - 1) / step;
        return {tensor.slice(dim, start, nullopt, step),
                model.viewed(sizes, [=](Ints at) { return at[dim] = start + (at[dim] * step), at; })};
      }
      case 3:
        if (sizes.size() != 2) return {tensor.unsqueeze(dim).squeeze(dim), model};
        return {tensor.diagonal(),
                model.viewed({std::min(sizes[0], sizes[1])}, [](const Ints& at) { return Ints{at[0], at[0]}; })};
      default: {
        const Tensor flat = tensor.reshape(-1);
        return {flat, {{flat.numel()}, flat.is_alias_of(tensor) ? model.cells : model.copy().cells}};
      }
    }
  }

  /// A tensor of these sizes that is live, and so may overlap what is written, or else one element of the first.
  Both source_for(const Ints& sizes) {
    for (int attempt = 0; attempt < 8; ++attempt) {
      const Both& candidate = live_[below(std::ssize(live_))];
      if (candidate.model.sizes == sizes) return candidate;
    }
    const int64_t last = below(4);
    return {live_[0].tensor[1][2][last].expand(sizes),
            live_[0].model.viewed(sizes, [last](const Ints& /*at*/) { return Ints{1, 2, last}; })};
  }

  void write_to(const Both& target) {
    const Both source = source_for(target.model.sizes);
    const int64_t kind = below(6);
    // Operators such as `exp_` save their result, so a later write would rightly make `backward` throw. No write can
    // reach a copy of the factor.
    const std::array<std::function<void()>, 6> calls{
        [&] { target.tensor.add_(source.tensor, 0.5); },
        [&] { target.tensor.copy_(source.tensor); },
        [&] { target.tensor.mul_(source.tensor.clone()); },
        [&] { target.tensor.fill_(0.25); },
        [&] { target.tensor.masked_fill_(source.tensor < 0, 0.75); },
        [&] { target.tensor.index_put_({source.tensor < 0}, source.tensor.masked_select(source.tensor < 0)); }};
    try {
      calls[kind]();
    } catch (const Error& error) {
      // Then nothing may have changed.
      ASSERT_TRUE(mentions(error.what(), {"overlap"}));
      return;
    }
    ++writes;
    const Model before = source.model.copy();
    for (size_t i = 0; i < before.cells.size(); ++i) {
      Cell& cell = *target.model.cells[i];
      const Cell& given = *before.cells[i];
      Cell constant(1 + kLeafElements);
      constant[0] = kind == 3 ? 0.25 : 0.75;
      const std::array<Cell, 6> outcomes{
          cell + (given * 0.5),       given, times(cell, given), constant, given[0] < 0 ? constant : cell,
          given[0] < 0 ? given : cell};
      cell = outcomes[kind];
    }
  }

  std::mt19937 random_;
  Tensor leaf_;
  std::vector<Both> live_;
};

TEST(RandomPrograms, AgreeWithTheModelInValuesAndGradients) {
  constexpr unsigned kPrograms = 400;
  int writes = 0;
  for (unsigned seed = 0; seed < kPrograms; ++seed) {
    SCOPED_TRACE(seed);
    Program program(seed);
    for (int step = 0; step < 25; ++step) ASSERT_NO_FATAL_FAILURE(program.step());
    ASSERT_NO_FATAL_FAILURE(program.verify());
    writes += program.writes;
  }
  EXPECT_GT(writes, 7 * kPrograms);
}

}  // namespace
}  // namespace wick::test
