#pragma once

#include <wick/core/arg.h>
#include <wick/nn/module.h>

namespace wick {

struct QuantizeOptions {
  /// 8 or 4.
  WICK_ARG(int64_t, bits) = 8;
  /// The same for a weight that an `Embedding` shares with a `Linear`. That is a language model's head, whose errors go
  /// straight into the logits.
  WICK_ARG(int64_t, tied_bits) = 8;
  /// The names of modules to leave as they are, with all below them.
  WICK_ARG(std::vector<std::string>, skip);
};

/// What `quantize` did. Layers have the names that `named_modules` gives them.
struct QuantizeReport {
  struct Skipped {
    std::string name;
    std::string reason;
  };

  std::vector<std::string> quantized;
  std::vector<Skipped> skipped;
  /// The size of the quantised layers' weights. One that is shared counts once.
  int64_t bytes_before = 0;
  int64_t bytes_after = 0;
};

WICK_API std::ostream& operator<<(std::ostream& out, const QuantizeReport& report);

/// Replaces the weight of each `Linear` and `Embedding` in the tree by `quantize_blocks` of it, in place. Weights that
/// were shared still are. A layer that cannot be quantised is left as it is, and is in the report. If a weight is not
/// finite, it throws and changes nothing.
WICK_API QuantizeReport quantize(nn::Module& module, const QuantizeOptions& options = {});

}  // namespace wick
