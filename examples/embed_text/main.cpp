// Tells how alike sentences are in meaning, with sentence-transformers' all-MiniLM-L6-v2.

#include <wick/wick.h>

#include <CLI/CLI.hpp>

#include "bert.h"
#include "examples/utf8.h"
#include "tokenizer.h"

#include <cstdio>
#include <filesystem>

namespace embed_text {
namespace {

/// Where sentence-transformers cuts a text for this model.
constexpr size_t kMostTokens = 256;

struct Flags {
  std::filesystem::path model;
  std::vector<std::string> sentences;
  std::string file;
  std::string device = "cpu";
  std::string dump;
};

void print_similarities(const std::vector<std::string>& sentences, const Tensor& embeddings) {
  const Tensor similarities = embeddings.matmul(embeddings.t());
  const auto table = similarities.accessor<float, 2>();
  for (int64_t row = 0; row < table.size(0); ++row) {
    for (int64_t column = 0; column < table.size(1); ++column) std::printf("%6.3f ", table[row][column]);
    std::printf(" %s\n", sentences[row].c_str());
  }
}

std::vector<std::string> sentences_in(const Flags& flags) {
  std::vector<std::string> sentences = flags.sentences;
  for (size_t i = 0; i < sentences.size(); ++i) utf8::decode(sentences[i], wick::str("sentence ", i + 1));
  if (!flags.file.empty()) {
    sentences = utf8::read_lines(flags.file);
    std::erase_if(sentences, is_blank);
  }
  WICK_CHECK(!sentences.empty(), "there are no sentences; give some as arguments, or in a --file");
  return sentences;
}

void compare(const Flags& flags) {
  const wick::NoGradGuard no_grad;
  const std::vector<std::string> sentences = sentences_in(flags);

  Bert model;
  // The file also has a pooler, which sentence embeddings do not use.
  const auto missing = model->load_state_dict(wick::io::load(flags.model.string()), /*strict=*/false).missing_keys;
  WICK_CHECK(missing.empty(), flags.model.string(), " lacks ", missing[0], "; name the weights of all-MiniLM-L6-v2");
  model->to(wick::Device(flags.device));
  const Tokenizer tokenizer((is_directory(flags.model) ? flags.model : flags.model.parent_path()) / "vocab.txt");

  wick::StateDict dump;
  std::vector<Tensor> embeddings;
  for (const std::string& sentence : sentences) {
    const Tensor ids = wick::tensor(tokenizer.encode(sentence, kMostTokens));
    dump.insert(wick::str("ids.", embeddings.size()), ids);
    embeddings.push_back(model(ids.to(wick::Device(flags.device))).cpu());
  }
  print_similarities(sentences, dump.insert("embeddings", wick::stack(embeddings)));
  if (!flags.dump.empty()) wick::io::save(dump, flags.dump);
}

int run(int argc, char** argv) {
  Flags flags;
  CLI::App app("Prints the cosine similarity of each pair of sentences.", "embed_text");
  app.add_option("model", flags.model, "The folder or the weights of all-MiniLM-L6-v2, from scripts/get-models")
      ->required();
  // CLI11 would read a listed argument such as "[a, b]" as two.
  app.allow_extras();
  app.footer("The sentences follow the model, as arguments. Any that start with a dash go after --.");
  app.add_option("--file", flags.file, "Take the sentences from the lines of this UTF-8 file that are not blank");
  app.add_option("--device", flags.device, "Where to run: cpu, cuda or cuda:N")->capture_default_str();
  app.add_option("--dump", flags.dump, "Also write the token ids and the embeddings to this safetensors file");
  try {
    char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
    app.parse(static_cast<int>(dashes - argv), argv);
    flags.sentences = app.remaining();
    for (const std::string& sentence : flags.sentences) {
      if (sentence.starts_with("--") || !flags.file.empty()) throw CLI::ExtrasError({sentence});
    }
    if (dashes != argv + argc) flags.sentences.insert(flags.sentences.end(), dashes + 1, argv + argc);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  compare(flags);
  return EXIT_SUCCESS;
}

}  // namespace
}  // namespace embed_text

int main(int argc, char** argv) {
  try {
    return embed_text::run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "embed_text: %s\n", error.what());
    return EXIT_FAILURE;
  }
}
