#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

// The settings in a model's folder, as Hugging Face writes them.

namespace llama {

/// The fields have the names that they have in config.json.
struct Config {
  int64_t vocab_size = 0;
  int64_t hidden_size = 0;
  int64_t intermediate_size = 0;
  int64_t num_hidden_layers = 0;
  int64_t num_attention_heads = 0;
  int64_t num_key_value_heads = 0;
  int64_t head_dim = 0;
  int64_t max_position_embeddings = 0;
  double rms_norm_eps = 0;
  double rope_theta = 0;
};

/// Throws if the model has a setting that is not implemented.
Config read_config(const std::filesystem::path& folder);

/// The tokens that end a text.
std::vector<int64_t> read_stop_tokens(const std::filesystem::path& folder);

/// The start of a conversation, up to where the assistant answers. Without a `system` message it has the model's own.
/// Throws unless the model's chat template is ChatML.
std::string chat_prompt(const std::filesystem::path& folder, const std::optional<std::string>& system,
                        const std::string& user);

}  // namespace llama
