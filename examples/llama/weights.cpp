#include "examples/llama/weights.h"

#include <wick/core/default_device.h>
#include <wick/cpu.h>
#include <wick/io.h>
#include <wick/nn/quantize.h>

namespace llama {
namespace {

/// Hugging Face rotates each feature of a head with the one half a head further on. This reorders a projection's rows
/// so that the two are adjacent, like the parts of a complex number.
Tensor with_pairs_adjacent(const Tensor& weight, int64_t head_dim) {
  return weight.unflatten(0, {-1, 2, head_dim / 2}).transpose(1, 2).flatten(0, 2);
}

/// A layer's weights, with the projections that read the same input joined.
wick::StateDict fused(wick::StateDict weights, int64_t head_dim) {
  const auto take = [&weights](const std::string& name) {
    Tensor weight = weights[name + ".weight"];
    weights.erase(name + ".weight");
    return weight;
  };
  weights.insert("self_attn.qkv_proj.weight",
                 torch::cat({with_pairs_adjacent(take("self_attn.q_proj"), head_dim),
                             with_pairs_adjacent(take("self_attn.k_proj"), head_dim), take("self_attn.v_proj")}));
  weights.insert("mlp.gate_up_proj.weight", torch::cat({take("mlp.gate_proj"), take("mlp.up_proj")}));
  return weights;
}

Llama without_weights(const Config& config) {
  const wick::DefaultDeviceGuard guard(wick::kMeta);
  return Llama(config);
}

void load_part(nn::Module& part, const wick::StateDict& weights, const Precision& precision) {
  part.load_state_dict(weights, /*strict=*/true, /*assign=*/true);
  for (const Tensor& parameter : part.parameters()) parameter.requires_grad_(false);
  if (precision.bits < 16) {
    const wick::QuantizeReport report = wick::quantize(part, wick::QuantizeOptions().bits(precision.bits));
    WICK_CHECK(report.skipped.empty(), "cannot quantise ", report.skipped[0].name, ": ", report.skipped[0].reason,
               "; use 16 bits");
  }
  part.to(precision.activation_dtype());
}

}  // namespace

Llama load_model(const std::filesystem::path& folder, const Precision& precision) {
  const Config config = read_config(folder);
  Llama model = without_weights(config);
  const auto read = [&folder](const std::string& part) { return wick::io::load(folder.string(), "model." + part); };
  // The embedding is the largest part, so it is converted while nothing else takes memory. It is also the head, whose
  // errors go straight into the logits, so it keeps at least 8 bits.
  load_part(*model->embed_tokens, read("embed_tokens"), {std::max(precision.bits, 8), precision.bfloat16});
  wick::cpu::empty_cache();
  for (size_t i = 0; i < model->layers.size(); ++i) {
    load_part(*model->layers[i], fused(read(wick::str("layers.", i)), config.head_dim), precision);
  }
  load_part(*model->norm, read("norm"), precision);
  wick::cpu::empty_cache();
  model->eval();
  return model;
}

}  // namespace llama
