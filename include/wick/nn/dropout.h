#pragma once

#include <wick/core/arg.h>
#include <wick/nn/module.h>

namespace wick::nn {
namespace functional {

struct DropoutFuncOptions {
  WICK_ARG(double, p) = 0.5;
  WICK_ARG(bool, training) = true;
  WICK_ARG(bool, inplace) = false;
};
using Dropout2dFuncOptions = DropoutFuncOptions;

/// In training, zeroes each element with probability `p` and divides the others by 1 - p.
WICK_API Tensor dropout(const Tensor& input, const DropoutFuncOptions& options = {});

/// The same for whole channels of input [N, C, ...].
WICK_API Tensor dropout2d(const Tensor& input, const Dropout2dFuncOptions& options = {});

}  // namespace functional

struct DropoutOptions {
  DropoutOptions(double p = 0.5) : p_(p) {}

  WICK_ARG(double, p);
  WICK_ARG(bool, inplace) = false;
};
using Dropout2dOptions = DropoutOptions;

/// `functional::dropout` as a module. In evaluation it returns its input.
class WICK_API DropoutImpl : public Cloneable<DropoutImpl> {
 public:
  explicit DropoutImpl(const DropoutOptions& settings = {});

  Tensor forward(const Tensor& input);
  void reset() override;
  void pretty_print(std::ostream& out) const override;

  DropoutOptions options;
};
WICK_MODULE(Dropout);

/// `functional::dropout2d` as a module. In evaluation it returns its input.
class WICK_API Dropout2dImpl : public Cloneable<Dropout2dImpl> {
 public:
  explicit Dropout2dImpl(const Dropout2dOptions& settings = {});

  Tensor forward(const Tensor& input);
  void reset() override;
  void pretty_print(std::ostream& out) const override;

  Dropout2dOptions options;
};
WICK_MODULE(Dropout2d);

}  // namespace wick::nn
