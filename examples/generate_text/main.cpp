// Answers a prompt with a language model, such as SmolLM2-135M-Instruct, and prints the text as it comes.

#include "examples/llama/adapters.h"
#include "examples/llama/decoder.h"
#include "examples/llama/options.h"
#include "examples/llama/sampling.h"
#include "examples/llama/tokenizer.h"
#include "examples/utf8.h"

#include <chrono>
#include <cstdio>
#include <random>

namespace generate_text {
namespace {

using Clock = std::chrono::steady_clock;

const std::map<std::string, torch::ScalarType> kCacheDtypes{
    {"float32", torch::kFloat}, {"float16", torch::kHalf}, {"bfloat16", torch::kBFloat16}};

struct Flags {
  llama::ModelFlags model{.folder = {}, .precision = {.bits = 16}};
  std::string prompt;
  std::string file;
  std::optional<std::string> system;
  bool raw = false;
  llama::Sampling sampling;
  std::optional<uint64_t> seed;
  int64_t max_tokens = 256;
  std::string adapters;
  std::string cache_dtype;
  bool compile = false;
  bool ids = false;
};

std::string prompt_of(const Flags& flags) {
  utf8::decode(flags.prompt, "the prompt");
  utf8::decode(flags.system.value_or(""), "the system message");
  const std::string text = flags.file.empty() ? flags.prompt : utf8::read_text(flags.file);
  WICK_CHECK(!text.empty(), "the prompt is empty; give one as an argument, or in a --file");
  return flags.raw ? text : llama::chat_prompt(flags.model.folder, flags.system, text);
}

/// Prints each token as it comes, as text or as its id.
class Printer {
 public:
  Printer(const llama::Tokenizer& tokenizer, bool prints_ids) : tokenizer_(tokenizer), prints_ids_(prints_ids) {}

  void print(int64_t token) {
    if (prints_ids_) {
      std::cout << std::exchange(separator_, " ") << token << std::flush;
      return;
    }
    unfinished_ += tokenizer_.bytes_of(token);
    std::cout << utf8::take_characters(unfinished_) << std::flush;
  }

  void end_line() {
    separator_ = "";
    std::cout << '\n' << std::flush;
  }

 private:
  const llama::Tokenizer& tokenizer_;
  bool prints_ids_;
  const char* separator_ = "";
  std::string unfinished_;
};

double per_second(int64_t tokens, Clock::duration time) {
  return static_cast<double>(tokens) / std::chrono::duration<double>(time).count();
}

/// Prints up to `limit` tokens that follow the prompt, and then the speed.
void continue_prompt(llama::Decoder& decoder, const std::vector<int64_t>& prompt, int64_t limit, Printer& printer,
                     const Flags& flags) {
  const std::vector<int64_t> stop_tokens = llama::read_stop_tokens(flags.model.folder);
  const auto start = Clock::now();
  torch::Tensor logits = decoder.feed(prompt);
  const auto prompt_end = Clock::now();
  int64_t count = 0;
  while (count < limit) {
    WICK_CHECK(std::isfinite(logits.max().item<float>()), "the model overflowed; try --bfloat16 or other --bits");
    const int64_t token = llama::sample(logits, flags.sampling);
    if (std::ranges::count(stop_tokens, token) > 0) break;
    printer.print(token);
    if (++count < limit) logits = decoder.feed({&token, 1});
  }
  printer.end_line();

  std::fprintf(stderr, "Read %zu tokens at %.0f tokens/s", prompt.size(),
               per_second(std::ssize(prompt), prompt_end - start));
  if (const int64_t steps = decoder.cache().length() - std::ssize(prompt); steps > 0) {
    std::fprintf(stderr, ", and wrote %jd at %.1f tokens/s", intmax_t{count},
                 per_second(steps, Clock::now() - prompt_end));
  }
  std::fputs(".\n", stderr);
  if (count == limit) {
    std::fputs(limit == flags.max_tokens ? "The text is cut at --max-tokens.\n" : "The context is full.\n", stderr);
  }
}

void generate(const Flags& flags) {
  const torch::Device device(flags.model.device);
  const std::string text = prompt_of(flags);
  const int64_t context = llama::read_config(flags.model.folder).max_position_embeddings;
  const llama::Tokenizer tokenizer(flags.model.folder);
  const std::vector<int64_t> prompt = tokenizer.encode(text);
  Printer printer(tokenizer, flags.ids);
  if (flags.ids) {
    for (const int64_t token : prompt) printer.print(token);
    printer.end_line();
  }
  if (flags.max_tokens == 0) return;
  WICK_CHECK(!prompt.empty(), "the model has no token for any character of the prompt");
  WICK_CHECK(std::ssize(prompt) < context, "the prompt has ", prompt.size(), " tokens, which leaves no room in the ",
             "model's context of ", context, "; shorten it");
  const int64_t limit = std::min(flags.max_tokens, context - std::ssize(prompt));

  llama::Llama model = llama::load_model(flags.model.folder, flags.model.precision);
  if (!flags.adapters.empty()) llama::load_adapters(model, flags.adapters);
  model->to(device);
  const torch::ScalarType cache_dtype =
      flags.cache_dtype.empty() ? flags.model.precision.cache_dtype() : kCacheDtypes.at(flags.cache_dtype);
  llama::Decoder decoder(model, std::ssize(prompt) + limit, cache_dtype, flags.compile);
  torch::manual_seed(flags.seed.value_or(std::random_device()()));
  continue_prompt(decoder, prompt, limit, printer, flags);
}

int run(int argc, char** argv) {
  using llama::at_least;
  Flags flags;
  CLI::App app("Prints a language model's answer to a prompt.", "generate_text");
  llama::add_model_options(app, flags.model);
  auto* prompt = app.add_option("prompt", flags.prompt, "The prompt. One that starts with a dash goes after --");
  app.add_option("--file", flags.file, "Take the prompt from this UTF-8 file")->excludes(prompt);
  auto* raw = app.add_flag("--raw", flags.raw, "Continue the prompt as it is, with no chat template");
  app.add_option("--system", flags.system, "The chat's system message, in place of the model's own")->excludes(raw);
  app.add_option("--max-tokens", flags.max_tokens, "The most tokens to write")->check(at_least(0));
  app.add_option("--temperature", flags.sampling.temperature, "0 always takes the likeliest token")->check(at_least(0));
  app.add_option("--top-k", flags.sampling.top_k, "Draw from this many of the likeliest tokens; 0 means all")
      ->check(at_least(0));
  app.add_option("--top-p", flags.sampling.top_p, "Draw from the likeliest tokens that add up to this probability")
      ->check(llama::between(0, 1, "from 0 to 1"));
  app.add_option("--seed", flags.seed, "Makes the draws repeatable");
  app.add_option("--adapters", flags.adapters, "Use the adapters.safetensors that fine_tune wrote");
  app.add_flag("--bfloat16", flags.model.precision.bfloat16, "Make --bits 16 bfloat16, and not float16");
  app.add_option("--cache-dtype", flags.cache_dtype, "Of the keys and values; float16 unless --bits is 32")
      ->check(CLI::IsMember(kCacheDtypes));
  app.add_flag("--compile", flags.compile, "Write each token with wick::compile");
  app.add_flag("--ids", flags.ids, "Print token ids instead of text: a line for the prompt, and one for the answer");
  try {
    app.parse(argc, argv);
    const llama::Precision& precision = flags.model.precision;
    if (precision.bfloat16 && precision.bits != 16) throw CLI::RequiresError("--bfloat16", "--bits 16");
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  generate(flags);
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace generate_text

int main(int argc, char** argv) {
  try {
    return generate_text::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "generate_text: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
