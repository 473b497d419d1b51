#include "examples/llama/adapters.h"

#include <wick/io.h>

namespace llama {
namespace {

bool is_adapter(const std::string& key) { return key.ends_with(".lora_a") || key.ends_with(".lora_b"); }

}  // namespace

std::vector<Tensor> add_adapters(Llama& model, int64_t rank) {
  std::vector<Tensor> parameters;
  for (const auto& module : model->modules()) {
    if (auto* projection = module->as<Projection>()) {
      projection->add_adapter(rank);
      parameters.insert(parameters.end(), {projection->lora_a, projection->lora_b});
    }
  }
  return parameters;
}

void save_adapters(const Llama& model, const std::filesystem::path& path) {
  wick::StateDict adapters;
  for (const auto& item : model->state_dict()) {
    if (is_adapter(item.key())) adapters.insert(item.key(), item.value());
  }
  wick::io::save(adapters, path.string());
}

void load_adapters(Llama& model, const std::filesystem::path& path) {
  const wick::StateDict adapters = wick::io::load(path.string());
  const Tensor* first = adapters.find("layers.0.self_attn.qkv_proj.lora_a");
  WICK_CHECK(first != nullptr, path.string(), " has no adapters; name the adapters.safetensors that fine_tune wrote");
  add_adapters(model, first->size(0));
  const nn::IncompatibleKeys keys = model->load_state_dict(adapters, /*strict=*/false);
  WICK_CHECK(keys.unexpected_keys.empty() && std::ranges::none_of(keys.missing_keys, is_adapter), "the adapters in ",
             path.string(), " are for a model with other layers");
}

}  // namespace llama
