#include <wick/ops/operators.h>
#include <wick/ops/rearrange.h>

#include "src/common/padded_parts.h"
#include "src/core/arithmetic.h"
#include "src/ops/forms.h"

#include <cmath>

namespace wick {
namespace {

/// The padding of one dimension.
struct Margins {
  int64_t dim;
  int64_t before;
  int64_t after;
  int64_t padded_size;
};

std::vector<Margins> margins_of(const Tensor& self, IntArrayRef pad) {
  require(pad.size() % 2 == 0 && std::ssize(pad) <= 2 * self.dim(),
          "pad {} does not fit sizes {}; give two amounts for each of the last dimensions", pad, self.sizes());
  std::vector<Margins> all;
  for (int64_t i = 0; i < std::ssize(pad); i += 2) {
    const int64_t dim = self.dim() - 1 - (i / 2);
    all.push_back({dim, pad[i], pad[i + 1], checked_add(self.size(dim), checked_add(pad[i], pad[i + 1]))});
    require(all.back().padded_size >= 0, "pad {} cuts more than sizes {} hold; cut less", pad, self.sizes());
  }
  return all;
}

const char* mode_of(ops::PadMode pad_mode) {
  return pad_mode == ops::PadMode::Reflect ? "reflect" : pad_mode == ops::PadMode::Replicate ? "replicate" : "circular";
}

TensorSpec pad_rule(const Tensor& self, IntArrayRef before, IntArrayRef after, ops::PadMode pad_mode,
                    MemoryFormat format) {
  require(std::ssize(before) == self.dim() && std::ssize(after) == self.dim(),
          "the amounts {} and {} do not fit sizes {}; give one for each dimension", before, after, self.sizes());
  Dims sizes = self.sizes();
  for (size_t dim = 0; dim < sizes.size(); ++dim) {
    const int64_t widest = std::max(before[dim], after[dim]);
    const int64_t image = pad_mode == ops::PadMode::Reflect ? sizes[dim] - 1 : sizes[dim];
    require(widest <= 0 || pad_mode == ops::PadMode::Zeros ||
                (pad_mode == ops::PadMode::Replicate ? image > 0 : widest <= image),
            R"("{}" cannot pad {} elements by {}; pad by less than the size)", mode_of(pad_mode), sizes[dim], widest);
    sizes[dim] = checked_add(sizes[dim], checked_add(before[dim], after[dim]));
  }
  return TensorSpec::dense(sizes, self.scalar_type(), format);
}

Tensor pad_gradient(const Tensor& grad, IntArrayRef sizes, IntArrayRef before, IntArrayRef after,
                    ops::PadMode pad_mode) {
  if (pad_mode == ops::PadMode::Zeros) {
    Dims opposite;
    for (size_t dim = sizes.size(); dim-- > 0;) opposite.append({-before[dim], -after[dim]});
    return constant_pad_nd(grad, opposite);
  }
  Tensor sums = grad.new_zeros(sizes);
  for_each_padded_part(grad, sums, before, after, pad_mode,
                       [](const Tensor& part, const Tensor& sum, IntArrayRef dims) {
                         sum.add_((dims.empty() ? part : part.flip(dims)).sum_to_size(sum.sizes()));
                       });
  return sums;
}

/// Cuts off what negative amounts remove, and sets those amounts to 0.
Tensor cut_first(const Tensor& self, Dims& before, Dims& after) {
  Tensor kept = self;
  for (int64_t dim = 0; dim < self.dim(); ++dim) {
    if (before[dim] >= 0 && after[dim] >= 0) continue;
    const int64_t length = self.size(dim) + std::min<int64_t>(before[dim], 0) + std::min<int64_t>(after[dim], 0);
    require(length >= std::max<int64_t>({before[dim], after[dim], 1}),
            "padding by {} and {} leaves too little of {} elements; cut less", before[dim], after[dim], self.size(dim));
    kept = kept.narrow(dim, std::max<int64_t>(-before[dim], 0), length);
    before[dim] = std::max<int64_t>(before[dim], 0);
    after[dim] = std::max<int64_t>(after[dim], 0);
  }
  return kept;
}

}  // namespace

constinit decltype(ops::pad) ops::pad{
    "pad(self, before, after, pad_mode, format)", pad_rule, Tags::Holomorphic,
    gradient("self", "grad, self, before, after, pad_mode",
             [](const Tensor& grad, const TensorSpec& self, IntArrayRef before, IntArrayRef after,
                ops::PadMode pad_mode) { return pad_gradient(grad, self.sizes, before, after, pad_mode); })};

WICK_COMPOSITE(constant_pad_nd, (const Tensor& self, IntArrayRef pad, const Scalar& value) -> Tensor) {
  const std::vector<Margins> all = margins_of(self, pad);
  Tensor kept = self;
  Dims sizes = self.sizes();
  for (const auto& [dim, before, after, padded_size] : all) {
    const int64_t length = self.size(dim) + std::min<int64_t>(before, 0) + std::min<int64_t>(after, 0);
    require(length >= 0, "pad {} cuts more than sizes {} hold; cut less", pad, self.sizes());
    if (length < self.size(dim)) kept = kept.narrow(dim, std::max<int64_t>(-before, 0), length);
    sizes[dim] = padded_size;
  }
  if (std::ranges::none_of(pad, [](int64_t amount) { return amount > 0; })) return kept.clone();
  if (!self.is_complex() && !value.isComplex() && value.toDouble() == 0 && !std::signbit(value.toDouble())) {
    Dims before(sizes.size(), 0);
    Dims after = before;
    for (const Margins& margins : all) {
      before[margins.dim] = std::max<int64_t>(margins.before, 0);
      after[margins.dim] = std::max<int64_t>(margins.after, 0);
    }
    return ops::pad(kept, before, after, ops::PadMode::Zeros, self.suggest_memory_format());
  }
  Tensor padded = empty(sizes, self.options(), self.suggest_memory_format()).fill_(value);
  Tensor middle = padded;
  for (const Margins& margins : all)
    middle = middle.narrow(margins.dim, std::max<int64_t>(margins.before, 0), kept.size(margins.dim));
  middle.copy_(kept);
  return padded;
}

WICK_OUT_BY_COPY(constant_pad_nd, Overlap::Any, (const Tensor& self, IntArrayRef pad, const Scalar& value));

WICK_COMPOSITE(pad, (const Tensor& self, IntArrayRef pad, std::string_view mode, optional<double> value) -> Tensor) {
  if (mode == "constant") return constant_pad_nd(self, pad, value.value_or(0));
  require(mode == "reflect" || mode == "replicate" || mode == "circular",
          R"(the mode is "{}"; use "constant", "reflect", "replicate" or "circular")", mode);
  require(value.value_or(0) == 0, R"(the mode "{}" takes no value; leave it out)", mode);
  if (pad.empty()) return self.clone();
  Dims before(self.sizes().size(), 0);
  Dims after = before;
  for (const Margins& margins : margins_of(self, pad)) {
    require(self.size(margins.dim) > 0, R"("{}" cannot pad sizes {}, which are empty there; use "constant")", mode,
            self.sizes());
    before[margins.dim] = margins.before;
    after[margins.dim] = margins.after;
  }
  if (mode == "circular") {
    // Elements that a negative amount cuts off must not wrap around to the other end.
    const Tensor kept = cut_first(self, before, after);
    return ops::pad(kept, before, after, ops::PadMode::Circular, MemoryFormat::Contiguous);
  }
  return ops::pad(self.to(autocast::choose(nullopt, Tags::AutocastFloatOnCpu, self).value_or(self.scalar_type())),
                  before, after, mode == "reflect" ? ops::PadMode::Reflect : ops::PadMode::Replicate,
                  self.suggest_memory_format());
}

}  // namespace wick
