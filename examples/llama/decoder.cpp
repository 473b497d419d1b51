#include "examples/llama/decoder.h"

#include <wick/compile.h>
#include <wick/cpu.h>

namespace llama {
namespace {

/// A prompt is read in parts of this many tokens, which bounds the memory of its activations.
constexpr int64_t kPromptPart = 512;

}  // namespace

Decoder::Decoder(const Llama& model, int64_t capacity, torch::ScalarType cache_dtype, bool compiles)
    : device_(model->device()),
      cache_(model->config, capacity, torch::dtype(cache_dtype).device(device_)),
      eager_([llama = model.ptr()](const Tensor& ids, Cache* cache) {
        return llama->logits(llama->states(ids, cache).select(1, -1));
      }),
      decode_(compiles ? wick::compile(eager_) : eager_) {}

Tensor Decoder::feed(std::span<const int64_t> tokens) {
  const torch::NoGradGuard no_grad;
  const Tensor ids = torch::tensor(torch::IntArrayRef(tokens.data(), tokens.size())).unsqueeze(0).to(device_);
  Tensor logits;
  for (const Tensor& part : ids.split(kPromptPart, 1)) {
    // Each part attends to more keys, so the blocks that the allocator has kept from the last one would pile up.
    if (logits.defined()) wick::cpu::empty_cache();
    logits = (part.size(1) == 1 ? decode_ : eager_)(part, &cache_);
  }
  return logits[0].to(torch::kCPU, torch::kFloat);
}

}  // namespace llama
