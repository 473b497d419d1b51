#pragma once

#include <wick/jit.h>
#include <wick/pickle.h>

#include "tests/support/assertions.h"
#include "tests/support/scratch_folder.h"
#include "tests/support/source_path.h"

// The files that scripts/export-models has written, with what PyTorch got from them.

namespace wick::test {

inline std::string sample_path(const std::string& name) { return source_path("tests/jit/files/" + name); }
inline jit::Module load_sample(const std::string& name) { return jit::load(sample_path(name)); }

struct RecordedCall {
  /// Calls the module as Python did, and so with its hooks.
  IValue make(const jit::Module& module) const {
    return keywords.empty() ? module(inputs) : module.forward(inputs, keywords);
  }

  jit::Stack inputs;
  jit::Kwargs keywords;
  IValue output;
};

struct Recording {
  explicit Recording(const std::string& model_path) {
    const std::string bytes = bytes_in(model_path + ".calls");
    const GenericDict all = pickle_load({bytes.begin(), bytes.end()}).toGenericDict();
    gradients = all.at("gradients").toGenericDict();
    for (const IValue& each : all.at("calls").toList()) {
      const GenericDict call = each.toGenericDict();
      calls.push_back({call.at("inputs").toTupleRef().elements(), {}, call.at("output")});
      for (const auto& entry : call.at("keywords").toGenericDict())
        calls.back().keywords[entry.key().toStringRef()] = entry.value();
    }
  }

  /// In order, since a model may have state.
  std::vector<RecordedCall> calls;
  /// The norm of each parameter's gradient in the first call, for a loss that is the sum of the outputs' sines.
  GenericDict gradients;
};

/// Whether two values have one structure and the same leaves. A tensor may differ by 1e-4 of its largest element.
inline testing::AssertionResult agrees(const IValue& actual, const IValue& expected) {
  const auto differs = [&] { return testing::AssertionFailure() << actual << " is not " << expected; };
  if (expected.isTensor() && actual.isTensor()) {
    const Tensor& wanted = expected.toTensor();
    const Tensor got = actual.toTensor().detach().cpu();
    if (!wanted.is_floating_point() || wanted.numel() == 0 || got.sizes() != wanted.sizes() ||
        got.dtype() != wanted.dtype())
      return matches(got, wanted);
    const double error = (got - wanted).abs().max().item<double>() / wanted.abs().max().clamp_min(1e-3).item<double>();
    return error <= 1e-4 ? testing::AssertionSuccess()
                         : testing::AssertionFailure() << actual << " is off by " << error;
  }
  std::vector<std::pair<IValue, IValue>> parts;
  if (expected.isGenericDict() && actual.isGenericDict()) {
    if (actual.toGenericDict().size() != expected.toGenericDict().size()) return differs();
    const auto* entry = actual.toGenericDict().begin();
    for (const auto& wanted : expected.toGenericDict()) {
      parts.insert(parts.end(), {{entry->key(), wanted.key()}, {entry->value(), wanted.value()}});
      ++entry;
    }
  } else if ((expected.isList() && actual.isList()) || (expected.isTuple() && actual.isTuple())) {
    const auto elements = [](const IValue& all) {
      return all.isList() ? all.toList().vec() : all.toTupleRef().elements().vec();
    };
    const jit::Stack got = elements(actual);
    if (got.size() != elements(expected).size()) return differs();
    for (const IValue& wanted : elements(expected)) parts.emplace_back(got[parts.size()], wanted);
  } else if (actual.tagKind() != expected.tagKind() || str(actual) != str(expected)) {
    return differs();
  }
  for (size_t i = 0; i < parts.size(); ++i) {
    testing::AssertionResult result = agrees(parts[i].first, parts[i].second);
    if (!result) return result << ", in part " << i;
  }
  return testing::AssertionSuccess();
}

}  // namespace wick::test
