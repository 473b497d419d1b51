#include "examples/llama/config.h"

#include "examples/llama/json_file.h"

namespace llama {
namespace {

int64_t positive(const Json& json, const std::string& name, int64_t if_absent = 0) {
  const int64_t size = json.value(name, if_absent);
  WICK_CHECK(size > 0, name, " must be a positive integer");
  return size;
}

Config parse_config(const Json& json) {
  require_setting(json, "model_type", "llama");
  require_setting(json, "hidden_act", "silu");
  require_setting(json, "attention_bias", false);
  require_setting(json, "attention_dropout", 0);
  require_setting(json, "mlp_bias", false);
  require_setting(json, "rope_interleaved", false);
  require_setting(json, "rope_scaling", nullptr);
  require_setting(json, "quantization_config", nullptr);
  WICK_CHECK(json.value("tie_word_embeddings", false), "tie_word_embeddings is false, and only true is implemented");
  // Version 5 of transformers moved the rotary settings into a group.
  const Json rope = json.value("rope_parameters", json);
  require_setting(rope, "rope_type", "default");
  require_setting(rope, "partial_rotary_factor", 1);

  Config config;
  config.vocab_size = positive(json, "vocab_size");
  config.hidden_size = positive(json, "hidden_size");
  config.intermediate_size = positive(json, "intermediate_size");
  config.num_hidden_layers = positive(json, "num_hidden_layers");
  config.num_attention_heads = positive(json, "num_attention_heads");
  config.num_key_value_heads = positive(json, "num_key_value_heads", config.num_attention_heads);
  config.head_dim = positive(json, "head_dim", config.hidden_size / config.num_attention_heads);
  config.max_position_embeddings = positive(json, "max_position_embeddings");
  config.rms_norm_eps = json.value("rms_norm_eps", 1e-6);
  config.rope_theta = rope.value("rope_theta", 1e4);
  return config;
}

std::string chatml_turn(const std::string& role, const std::string& message) {
  return "<|im_start|>" + role + "\n" + message + "<|im_end|>\n";
}

/// The system turn that a template adds to a conversation that has none. It is a literal in the template's Jinja.
std::string default_system_turn(const std::string& jinja) {
  const size_t quote = jinja.find("{{ '<|im_start|>system\n");
  if (quote == std::string::npos) return {};
  const size_t begin = jinja.find('<', quote);
  return jinja.substr(begin, jinja.find("' }}", begin) - begin);
}

}  // namespace

Config read_config(const std::filesystem::path& folder) { return read_json(folder / "config.json", parse_config); }

std::vector<int64_t> read_stop_tokens(const std::filesystem::path& folder) {
  const std::filesystem::path generation = folder / "generation_config.json";
  return read_json(exists(generation) ? generation : folder / "config.json", [](const Json& json) {
    const Json& ids = json.at("eos_token_id");
    return ids.is_array() ? ids.get<std::vector<int64_t>>() : std::vector{ids.get<int64_t>()};
  });
}

std::string chat_prompt(const std::filesystem::path& folder, const std::optional<std::string>& system,
                        const std::string& user) {
  const std::string answer = "<|im_start|>assistant\n";
  const std::string jinja = read_json(folder / "tokenizer_config.json",
                                      [](const Json& json) { return json.value("chat_template", std::string()); });
  WICK_CHECK(jinja.find(answer) != std::string::npos, (folder / "tokenizer_config.json").string(),
             " has no chat template in the ChatML format; write the whole prompt yourself, and pass --raw");
  return (system ? chatml_turn("system", *system) : default_system_turn(jinja)) + chatml_turn("user", user) + answer;
}

}  // namespace llama
