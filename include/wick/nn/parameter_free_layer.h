#pragma once

#include <wick/nn/module.h>

namespace wick::detail {

/// The options of a layer that has none.
struct WICK_API NoOptions{};

/// The base of a built-in layer that has no parameters. It gives `Derived` its constructors, its options, cloning and
/// printing, so that the layer only has to define `forward`. src/nn/parameter_free_layer.cpp lists each such layer.
/// `Options` must be marked `WICK_API`, or the library does not export these members. A layer's holder is an alias
/// of `ModuleHolder`, since a class derived from it would be instantiated in every file that includes the header.
template <class Derived, class Options = NoOptions>
class WICK_API ParameterFreeLayer : public nn::Cloneable<Derived> {
 public:
  ParameterFreeLayer()
    requires std::is_default_constructible_v<Options>
      : ParameterFreeLayer(Options()) {}
  explicit ParameterFreeLayer(Options settings);
  /// Takes the arguments of a constructor of `Options`.
  template <class First, class... Others>
    requires(!std::is_same_v<First, Options> && std::is_constructible_v<Options, const First&, const Others&...>)
  explicit ParameterFreeLayer(const First& first, const Others&... others)
      : ParameterFreeLayer(Options(first, others...)) {}

  void reset() override;
  void pretty_print(std::ostream& out) const override;

  Options options;
};

}  // namespace wick::detail
