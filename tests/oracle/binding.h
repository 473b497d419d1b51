#pragma once

#include "tests/oracle/subjects.h"

// From the recorded options and tensors of a module to a call of it.

// The option of that name, for `with`. It is a macro because C++ cannot otherwise take both a name and its text.
#define OPTION(name) [](auto& options, const Argument& given) { assign(options.name(), given[#name]); }

namespace wick::test {

using T = Tensor;
using Given = const Argument&;

template <class Value>
void assign(Value& option, Given given) {
  option = as<Value>(given);
}

/// `options`, with some of them as recorded.
template <class Options, class... Setters>
Options with(Options options, Given given, const Setters&... setters) {
  (setters(options, given), ...);
  return options;
}

inline void bind_call(LayerCalls& to, const std::string& subject, Call call) { to.emplace(subject, std::move(call)); }

/// Gives a module the recorded tensors, which must be the ones that it has, and puts its own in their places.
inline void adopt(nn::Module& module, Argument& state) {
  auto own = module.named_parameters();
  own.update(module.named_buffers());
  if (own.keys() != state.names)
    throw std::logic_error(
        str("the tensors are ", ArrayRef<std::string>(own.keys()), ", not ", ArrayRef<std::string>(state.names)));
  for (size_t i = 0; i < own.size(); ++i) {
    Tensor& recorded = state.items[i].tensor;
    if (own[i]->sizes() != recorded.sizes()) throw std::logic_error(str(own[i].key(), " has sizes ", own[i]->sizes()));
    own[i]->set_data(recorded);
    recorded = own[i]->requires_grad_(recorded.requires_grad());
  }
}

/// `make(options)` gives a holder, whose `forward` takes `Inputs`. The results are followed by the buffers.
template <class... Inputs, class Make>
void bind_module(LayerCalls& to, const std::string& name, const Make& make) {
  bind_call(to, "nn::" + name, [make](Argument& arguments, Device /*device*/) {
    auto module = make(arguments.items[0]);
    adopt(*module, arguments.items[1]);
    module->train(as<bool>(arguments.items[2]));
    Tensors results = [&]<size_t... Positions>(std::index_sequence<Positions...> /*positions*/) {
      return flattened(module->forward(as<Inputs>(arguments.items[3].items.at(Positions))...));
    }(std::index_sequence_for<Inputs...>());
    for (const Tensor& buffer : module->buffers()) results.push_back(buffer.contiguous());
    return results;
  });
}

/// The same for a module that is made from its options.
template <class Holder, class... Inputs, class Options, class... Setters>
void bind_layer(LayerCalls& to, const std::string& name, const Options& options, Setters... setters) {
  bind_module<Inputs...>(to, name, [=](Given given) { return Holder(with(options, given, setters...)); });
}

template <class Holder>
void bind_plain(LayerCalls& to, const std::string& name) {
  bind_module<T>(to, name, [](Given /*given*/) { return Holder(); });
}

/// The subjects of tests/oracle/record/simple_layers.py.
void bind_simple_layers(LayerCalls& to);

}  // namespace wick::test
