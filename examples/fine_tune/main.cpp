// Trains low-rank adapters (LoRA) for a language model on a text file. Stop it with Ctrl-C and start it again, and it
// goes on.

#include <wick/train.h>

#include <zlib.h>

#include "examples/fine_tune/passages.h"
#include "examples/llama/adapters.h"
#include "examples/llama/options.h"
#include "examples/llama/tokenizer.h"
#include "examples/utf8.h"

#include <cstdio>
#include <fstream>

namespace fine_tune {
namespace {

using torch::Tensor;

/// A text of fewer tokens is surely the wrong file.
constexpr size_t kFewestTokens = 8;
constexpr int64_t kStepsBetweenCheckpoints = 50;
/// What a shell reports for a program that Ctrl-C ended.
constexpr int kInterruptedStatus = 130;

struct Flags {
  // Small gradients would underflow in float16.
  llama::ModelFlags model{.folder = {}, .precision = {.bits = 32, .bfloat16 = true}};
  std::string text;
  std::string validation;
  std::filesystem::path output = "tuned";
  int64_t rank = 8;
  int64_t length = 128;
  int64_t batch_size = 4;
  int64_t accumulate = 1;
  int64_t epochs = 3;
  double learning_rate = 1e-3;
  uint64_t seed = 0;
  bool recompute = false;
};

/// The file's tokens, and then the one that ends a text, so that the model learns where to stop.
std::vector<int64_t> read_tokens(const std::string& path, const llama::Tokenizer& tokenizer, const Flags& flags) {
  const std::string text = utf8::read_text(path);
  WICK_CHECK(text.find_first_not_of(" \t\n") != std::string::npos, path, " has no text");
  std::vector<int64_t> tokens = tokenizer.encode(text);
  WICK_CHECK(tokens.size() >= kFewestTokens, path, " is too short: it needs ", kFewestTokens, " tokens, and has ",
             tokens.size());
  tokens.push_back(llama::read_stop_tokens(flags.model.folder).at(0));
  return tokens;
}

/// What the finished steps were made with, and later ones cannot make up for.
std::string describe_run(const std::vector<int64_t>& tokens, const Flags& flags) {
  const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(tokens.data()), tokens.size() * sizeof(int64_t));
  return wick::str("--bits ", flags.model.precision.bits, ", --rank ", flags.rank, ", --length ", flags.length,
                   ", --seed ", flags.seed, " and ", tokens.size(), " tokens whose checksum is ", std::hex, checksum);
}

/// Records which run a folder belongs to, and throws if it has the checkpoint of another. `fit` checks the model, but
/// cannot tell one text from another.
void claim_folder(const std::filesystem::path& folder, const std::string& run) {
  const std::filesystem::path record = folder / "run.txt";
  if (exists(folder / "latest.safetensors")) {
    const std::string earlier = utf8::read_text(record.string());
    WICK_CHECK(earlier == run, folder.string(), " has a run with ", earlier, ", and this one has ", run,
               "; give the earlier text and options, or another --output");
    return;
  }
  create_directories(folder);
  WICK_CHECK(std::ofstream(record) << run << '\n'
                                   << std::flush,
             "cannot write ", record.string(), "; choose another --output");
}

Tensor next_token_loss(const Tensor& logits, const Tensor& targets) {
  return torch::nn::functional::cross_entropy(logits.flatten(0, 1).to(torch::kFloat), targets.flatten());
}

wick::Ending train(const Flags& flags) {
  const torch::Device device(flags.model.device);
  const int64_t context = llama::read_config(flags.model.folder).max_position_embeddings;
  WICK_CHECK(flags.length <= context, "--length is ", flags.length, ", beyond the model's context of ", context);
  const llama::Tokenizer tokenizer(flags.model.folder);
  const std::vector<int64_t> tokens = read_tokens(flags.text, tokenizer, flags);
  const auto batches_of = [&flags](const std::vector<int64_t>& text) {
    return torch::data::make_data_loader(Passages(text, flags.length).map(torch::data::transforms::Stack<>()),
                                         flags.batch_size);
  };
  const auto training = batches_of(tokens);
  const auto validation =
      flags.validation.empty() ? nullptr : batches_of(read_tokens(flags.validation, tokenizer, flags));
  claim_folder(flags.output, describe_run(tokens, flags));

  llama::Llama model = llama::load_model(flags.model.folder, flags.model.precision);
  torch::manual_seed(flags.seed);
  const std::vector<Tensor> adapters = llama::add_adapters(model, flags.rank);
  model->to(device);
  model->train();
  model->recomputes = flags.recompute;
  torch::optim::AdamW optimizer(adapters, torch::optim::AdamWOptions(flags.learning_rate));

  const auto checkpoints =
      wick::callbacks::CheckpointOptions().trainable_only(true).every_steps(kStepsBetweenCheckpoints);
  auto options = wick::FitOptions(flags.epochs)
                     .accumulate(flags.accumulate)
                     .max_grad_norm(1)
                     .callbacks({wick::callbacks::checkpoints(flags.output.string(), checkpoints)});
  if (validation) options.validation(validation);
  const wick::History history = wick::fit(model, next_token_loss, optimizer, training, options);

  const std::filesystem::path path = flags.output / "adapters.safetensors";
  llama::save_adapters(model, path);
  std::cout << "To use the adapters, give generate_text --adapters " << path.string() << '\n';
  return history.ending;
}

int run(int argc, char** argv) {
  using llama::at_least;
  Flags flags;
  CLI::App app("Trains LoRA adapters on a text file. It resumes from the checkpoint in --output.", "fine_tune");
  llama::add_model_options(app, flags.model);
  app.add_option("text", flags.text, "The UTF-8 file to learn from")->required();
  app.add_option("--validation", flags.validation, "A file to score after each epoch");
  app.add_option("--output", flags.output, "The folder for the adapters and the checkpoints");
  app.add_option("--rank", flags.rank, "The rank of each adapter")->check(at_least(1));
  app.add_option("--length", flags.length, "The tokens in a passage")->check(at_least(1));
  app.add_option("--batch-size", flags.batch_size, "The passages in a batch")->check(at_least(1));
  app.add_option("--accumulate", flags.accumulate, "The batches in a step")->check(at_least(1));
  app.add_option("--epochs", flags.epochs, "The passes over the text, with any already done")->check(at_least(1));
  app.add_option("--learning-rate", flags.learning_rate, "That of AdamW")->check(at_least(0));
  app.add_option("--seed", flags.seed, "For the adapters' first values and the order of the passages");
  app.add_flag("--recompute", flags.recompute, "Save memory by computing each layer again in the backward pass");
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  return train(flags) == wick::Ending::Interrupted ? kInterruptedStatus : EXIT_SUCCESS;
}

}  // namespace
}  // namespace fine_tune

int main(int argc, char** argv) {
  try {
    return fine_tune::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "fine_tune: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
