#include <wick/ops/operators.h>
#include <wick/ops/rearrange.h>
#include <wick/primitives/index.h>

#include "src/autocast/casts.h"
#include "src/core/arithmetic.h"
#include "src/ops/forms.h"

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

/// For each position of a padded dimension, the one that it repeats.
Tensor sources(const Tensor& self, const Margins& margins, std::string_view mode) {
  const int64_t size = self.size(margins.dim);
  const int64_t widest = std::max(margins.before, margins.after);
  require(size > 0 && (mode == "replicate" || widest < size || (mode == "circular" && widest == size)),
          R"("{}" cannot pad {} elements by {}; pad by less than the size)", mode, size, widest);
  const Tensor positions = arange(margins.padded_size, self.options().dtype(kLong)) - margins.before;
  if (mode == "replicate") return positions.clamp(0, size - 1);
  if (mode == "reflect") return (size - 1) - ((size - 1) - positions.abs()).abs();
  // What is cut off does not come round again.
  const int64_t first = std::max<int64_t>(-margins.before, 0);
  const int64_t kept = size - first + std::min<int64_t>(margins.after, 0);
  require(kept >= std::max<int64_t>(widest, 1), "padding by {} and {} leaves too little of {} elements; cut less",
          margins.before, margins.after, size);
  return (positions - first).remainder(kept) + first;
}

}  // namespace

Tensor constant_pad_nd(const Tensor& self, IntArrayRef pad, const Scalar& value) {
  return in_name_of("constant_pad_nd", [&] {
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
    Tensor padded = empty(sizes, self.options(), self.suggest_memory_format()).fill_(value);
    Tensor middle = padded;
    for (const Margins& margins : all)
      middle = middle.narrow(margins.dim, std::max<int64_t>(margins.before, 0), kept.size(margins.dim));
    middle.copy_(kept);
    return padded;
  });
}

Tensor& constant_pad_nd_out(Tensor& out, const Tensor& self, IntArrayRef pad, const Scalar& value) {
  return forms::copied_out("constant_pad_nd_out", out, {}, [&] { return constant_pad_nd(self, pad, value); });
}

Tensor pad(const Tensor& self, IntArrayRef pad, std::string_view mode, optional<double> value) {
  return in_name_of("pad", [&] {
    if (mode == "constant") return constant_pad_nd(self, pad, value.value_or(0));
    require(mode == "reflect" || mode == "replicate" || mode == "circular",
            R"(the mode is "{}"; use "constant", "reflect", "replicate" or "circular")", mode);
    require(value.value_or(0) == 0, R"(the mode "{}" takes no value; leave it out)", mode);
    const Tags policy = mode == "circular" ? Tags::None : Tags::AutocastFloatOnCpu;
    Tensor padded = self.to(autocast::choose(nullopt, policy, self).value_or(self.scalar_type()));
    for (const Margins& margins : margins_of(self, pad))
      padded = ops::index(padded, margins.dim, sources(self, margins, mode), false);
    const MemoryFormat format = mode == "circular" ? MemoryFormat::Contiguous : self.suggest_memory_format();
    if (pad.empty()) return self.clone();
    // One channel is contiguous in both formats, and only its strides tell a later convolution which is meant.
    return padded.suggest_memory_format() == format ? padded.contiguous(format) : padded.clone(format);
  });
}

}  // namespace wick
