// Wick's side of `scripts/bench --language-model`. It prints a task's figure, the peak memory in bytes, and the bytes
// of the weights.
//
// Usage: PROGRAM MODEL PRECISION TASK SIZE SECONDS [compile]    PRECISION is 32, 16, bf16, 8 or 4.
//
//   generate CONTEXT    the seconds for a token that follows so many
//   prompt LENGTH       the seconds for each token of a prompt
//   perplexity FILE     over the token ids in a file, of which each line is a text of its own
//   lora FILE           the seconds for a training step on that batch
//   embed LENGTH        the seconds for a sentence of so many tokens, where MODEL is MiniLM

#include <wick/wick.h>

#include "examples/embed_text/bert.h"
#include "examples/llama/adapters.h"
#include "examples/llama/decoder.h"
#include "examples/llama/tokenizer.h"
#include "examples/llama/weights.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <fstream>
#include <iterator>
#include <numeric>

namespace {

using wick::Tensor;

// language_model.py gives the peers the same.
constexpr int64_t kGeneratedTokens = 32;
constexpr int64_t kLoraRank = 8;

struct Task {
  std::string model;
  llama::Precision precision;
  std::string name;
  std::string size;
  double least_seconds = 0;
  bool compiles = false;
};

/// The median of at least three calls, after one to warm up.
template <class Work>
double median_seconds(const Task& task, const Work& work) {
  work();
  std::vector<double> times;
  for (double spent = 0; spent < task.least_seconds || times.size() < 3; spent += times.back()) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

std::vector<int64_t> any_tokens(int64_t count) {
  std::vector<int64_t> tokens(count);
  std::iota(tokens.begin(), tokens.end(), 1000);
  return tokens;
}

double generate(const Task& task, const llama::Llama& model) {
  const int64_t context = std::stol(task.size);
  llama::Decoder decoder(model, context + kGeneratedTokens, task.precision.cache_dtype(), task.compiles);
  decoder.feed(any_tokens(context));
  const auto write = [&, tokens = any_tokens(kGeneratedTokens)] {
    decoder.cache().truncate(context);
    for (const int64_t token : tokens) decoder.feed({&token, 1});
  };
  return median_seconds(task, write) / kGeneratedTokens;
}

double prompt(const Task& task, const llama::Llama& model) {
  const int64_t length = std::stol(task.size);
  llama::Decoder decoder(model, length, task.precision.cache_dtype(), task.compiles);
  const auto read = [&, tokens = any_tokens(length)] {
    decoder.cache().truncate(0);
    decoder.feed(tokens);
  };
  return median_seconds(task, read) / static_cast<double>(length);
}

Tensor read_rows(const std::string& path) {
  std::ifstream file(path);
  std::vector<Tensor> rows;
  for (std::string line; std::getline(file, line);) {
    std::istringstream ids(line);
    rows.push_back(wick::tensor(std::vector<int64_t>(std::istream_iterator<int64_t>(ids), {})));
  }
  WICK_CHECK(!rows.empty(), "cannot read token ids from ", path);
  return wick::stack(rows);
}

Tensor next_token_loss(const Tensor& logits, const Tensor& ids) {
  return wick::nn::functional::cross_entropy(logits.flatten(0, 1).to(wick::kFloat), ids.slice(1, 1).flatten());
}

double perplexity(const Task& task, llama::Llama& model) {
  const wick::NoGradGuard no_grad;
  std::vector<Tensor> losses;
  for (const Tensor& ids : read_rows(task.size).split(1)) {
    llama::Cache cache(model->config, ids.size(1), task.precision.cache_dtype());
    losses.push_back(next_token_loss(model->logits(model->states(ids.slice(1, 0, -1), &cache)), ids));
  }
  return wick::stack(losses).mean().exp().item<double>();
}

double lora(const Task& task, llama::Llama& model) {
  const Tensor ids = read_rows(task.size);
  wick::optim::AdamW optimizer(llama::add_adapters(model, kLoraRank));
  model->train();
  const auto compiled = wick::compile(model);
  return median_seconds(task, [&] {
    const Tensor inputs = ids.slice(1, 0, -1);
    optimizer.zero_grad();
    next_token_loss(task.compiles ? compiled(inputs) : model(inputs), ids).backward();
    optimizer.step();
  });
}

/// `ru_maxrss` would count the parent's memory too, as it was before this program started.
int64_t peak_bytes() {
  std::ifstream status("/proc/self/status");
  int64_t kibibytes = 0;
  for (std::string word; status >> word;) {
    if (word == "VmHWM:") status >> kibibytes;
  }
  return kibibytes * 1024;
}

void report(double figure, const wick::nn::Module& model) {
  size_t weight_bytes = 0;
  for (const auto& item : model.state_dict()) weight_bytes += item.value().nbytes();
  std::printf("%.9g %jd %zu\n", figure, intmax_t{peak_bytes()}, weight_bytes);
}

void measure_minilm(const Task& task) {
  const wick::NoGradGuard no_grad;
  embed_text::Bert model;
  model->load_state_dict(wick::io::load(task.model), /*strict=*/false);
  if (task.precision.bits < 16) wick::quantize(*model, wick::QuantizeOptions().bits(task.precision.bits));
  model->to(task.precision.activation_dtype());
  const Tensor ids = wick::tensor(any_tokens(std::stol(task.size)));
  const auto compiled = wick::compile(model);
  report(median_seconds(task, [&] { return task.compiles ? compiled(ids) : model(ids); }), *model);
}

void measure_llama(const Task& task) {
  // The peer's memory includes its tokenizer too.
  const llama::Tokenizer tokenizer(task.model);
  llama::Llama model = llama::load_model(task.model, task.precision);
  using Measure = std::function<double(const Task&, llama::Llama&)>;
  const std::map<std::string, Measure> tasks{
      {"generate", generate}, {"prompt", prompt}, {"perplexity", perplexity}, {"lora", lora}};
  WICK_CHECK(tasks.contains(task.name), "there is no task ", task.name);
  report(tasks.at(task.name)(task, model), *model);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    WICK_CHECK(argc >= 6, "Usage: ", argv[0], " MODEL PRECISION TASK SIZE SECONDS [compile]");
    const bool bfloat16 = std::string_view(argv[2]) == "bf16";
    const Task task{argv[1], {bfloat16 ? 16 : std::stoi(argv[2]), bfloat16}, argv[3], argv[4], std::stod(argv[5]),
                    argc > 6};
    (task.name == "embed" ? measure_minilm : measure_llama)(task);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
