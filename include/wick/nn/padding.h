#pragma once

#include <wick/core/arg.h>
#include <wick/nn/enum.h>
#include <wick/nn/expanding_array.h>
#include <wick/nn/parameter_free_layer.h>
#include <wick/ops/padding.h>
#include <wick/ops/rearrange.h>
#include <wick/tensor.h>

#include <variant>

namespace wick::nn::functional {

struct PadFuncOptions {
  using mode_t = std::variant<enumtype::kConstant, enumtype::kReflect, enumtype::kReplicate, enumtype::kCircular>;

  PadFuncOptions(std::vector<int64_t> pad) : pad_(std::move(pad)) {}

  /// {before, after} for the last dimension, then for the one before, and so on.
  WICK_ARG(std::vector<int64_t>, pad);
  WICK_ARG(mode_t, mode);
  WICK_ARG(double, value) = 0;
};

/// Extends the last dimensions with a value, their mirror image, their edge or their other side.
WICK_API Tensor pad(const Tensor& input, const PadFuncOptions& options);

}  // namespace wick::nn::functional

namespace wick::nn {

template <size_t D>
struct WICK_API ZeroPadOptions {
  ZeroPadOptions(ExpandingArray<2 * D> padding) : padding_(padding) {}

  /// {before, after} for the last dimension, then for the one before, and so on.
  WICK_ARG(ExpandingArray<2 * D>, padding);
};

template <size_t D>
using ReflectionPadOptions = ZeroPadOptions<D>;
template <size_t D>
using ReplicationPadOptions = ZeroPadOptions<D>;

template <size_t D>
struct WICK_API ConstantPadOptions {
  ConstantPadOptions(ExpandingArray<2 * D> padding, double value) : padding_(padding), value_(value) {}

  WICK_ARG(ExpandingArray<2 * D>, padding);
  WICK_ARG(double, value);
};

using ZeroPad1dOptions = ZeroPadOptions<1>;
using ZeroPad2dOptions = ZeroPadOptions<2>;
using ZeroPad3dOptions = ZeroPadOptions<3>;

using ConstantPad1dOptions = ConstantPadOptions<1>;
using ConstantPad2dOptions = ConstantPadOptions<2>;
using ConstantPad3dOptions = ConstantPadOptions<3>;

using ReflectionPad1dOptions = ReflectionPadOptions<1>;
using ReflectionPad2dOptions = ReflectionPadOptions<2>;
using ReflectionPad3dOptions = ReflectionPadOptions<3>;

using ReplicationPad1dOptions = ReplicationPadOptions<1>;
using ReplicationPad2dOptions = ReplicationPadOptions<2>;
using ReplicationPad3dOptions = ReplicationPadOptions<3>;

/// Extends sequences with zeros.
class WICK_API ZeroPad1dImpl : public detail::ParameterFreeLayer<ZeroPad1dImpl, ZeroPad1dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return constant_pad_nd(input, options.padding()); }
};
using ZeroPad1d = ModuleHolder<ZeroPad1dImpl>;

/// Extends images with zeros.
class WICK_API ZeroPad2dImpl : public detail::ParameterFreeLayer<ZeroPad2dImpl, ZeroPad2dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return constant_pad_nd(input, options.padding()); }
};
using ZeroPad2d = ModuleHolder<ZeroPad2dImpl>;

/// Extends volumes with zeros.
class WICK_API ZeroPad3dImpl : public detail::ParameterFreeLayer<ZeroPad3dImpl, ZeroPad3dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return constant_pad_nd(input, options.padding()); }
};
using ZeroPad3d = ModuleHolder<ZeroPad3dImpl>;

/// Extends sequences with a value.
class WICK_API ConstantPad1dImpl : public detail::ParameterFreeLayer<ConstantPad1dImpl, ConstantPad1dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return constant_pad_nd(input, options.padding(), options.value()); }
};
using ConstantPad1d = ModuleHolder<ConstantPad1dImpl>;

/// Extends images with a value.
class WICK_API ConstantPad2dImpl : public detail::ParameterFreeLayer<ConstantPad2dImpl, ConstantPad2dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return constant_pad_nd(input, options.padding(), options.value()); }
};
using ConstantPad2d = ModuleHolder<ConstantPad2dImpl>;

/// Extends volumes with a value.
class WICK_API ConstantPad3dImpl : public detail::ParameterFreeLayer<ConstantPad3dImpl, ConstantPad3dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return constant_pad_nd(input, options.padding(), options.value()); }
};
using ConstantPad3d = ModuleHolder<ConstantPad3dImpl>;

/// Extends sequences with their mirror image.
class WICK_API ReflectionPad1dImpl : public detail::ParameterFreeLayer<ReflectionPad1dImpl, ReflectionPad1dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return reflection_pad1d(input, options.padding()); }
};
using ReflectionPad1d = ModuleHolder<ReflectionPad1dImpl>;

/// Extends images with their mirror image.
class WICK_API ReflectionPad2dImpl : public detail::ParameterFreeLayer<ReflectionPad2dImpl, ReflectionPad2dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return reflection_pad2d(input, options.padding()); }
};
using ReflectionPad2d = ModuleHolder<ReflectionPad2dImpl>;

/// Extends volumes with their mirror image.
class WICK_API ReflectionPad3dImpl : public detail::ParameterFreeLayer<ReflectionPad3dImpl, ReflectionPad3dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return reflection_pad3d(input, options.padding()); }
};
using ReflectionPad3d = ModuleHolder<ReflectionPad3dImpl>;

/// Extends sequences with their edge.
class WICK_API ReplicationPad1dImpl : public detail::ParameterFreeLayer<ReplicationPad1dImpl, ReplicationPad1dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return replication_pad1d(input, options.padding()); }
};
using ReplicationPad1d = ModuleHolder<ReplicationPad1dImpl>;

/// Extends images with their edge.
class WICK_API ReplicationPad2dImpl : public detail::ParameterFreeLayer<ReplicationPad2dImpl, ReplicationPad2dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return replication_pad2d(input, options.padding()); }
};
using ReplicationPad2d = ModuleHolder<ReplicationPad2dImpl>;

/// Extends volumes with their edge.
class WICK_API ReplicationPad3dImpl : public detail::ParameterFreeLayer<ReplicationPad3dImpl, ReplicationPad3dOptions> {
 public:
  using ParameterFreeLayer::ParameterFreeLayer;
  Tensor forward(const Tensor& input) { return replication_pad3d(input, options.padding()); }
};
using ReplicationPad3d = ModuleHolder<ReplicationPad3dImpl>;

}  // namespace wick::nn
