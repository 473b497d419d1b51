#pragma once

#include <torch/torch.h>

#include "flags.h"

#include <filesystem>

namespace fashion_mnist {

/// What the finished epochs were made with, and later ones cannot make up for. The rate, the batch size and the number
/// of epochs are not among these: each step takes them from the flags.
inline std::string describe_run(const Flags& flags, int64_t images) {
  return torch::str("--seed ", flags.seed, " and ", images, " images");
}

/// All that the next epoch depends on. The generator decides the order of the images, and dropout.
inline void save_checkpoint(const std::string& path, const std::string& run, const torch::nn::Module& model,
                            const torch::optim::Optimizer& optimizer, int64_t epochs_done) {
  torch::serialize::OutputArchive weights;
  model.save(weights);
  torch::serialize::OutputArchive moments;
  optimizer.save(moments);

  torch::serialize::OutputArchive archive;
  archive.write("run", c10::IValue(run));
  archive.write("model", weights);
  archive.write("optimizer", moments);
  archive.write("generator", at::detail::getDefaultCPUGenerator().get_state());
  archive.write("epochs_done", c10::IValue(epochs_done));
  archive.save_to(path);
}

/// Returns the number of epochs that are done, which is 0 if there is no such file.
inline int64_t load_checkpoint(const std::string& path, const std::string& run, torch::nn::Module& model,
                               torch::optim::Optimizer& optimizer) {
  if (!std::filesystem::exists(path)) return 0;
  torch::serialize::InputArchive archive;
  archive.load_from(path);
  if (c10::IValue saved; archive.try_read("run", saved)) {
    TORCH_CHECK(saved.toStringRef() == run, path, " is of a run with ", saved.toStringRef(), ", and this one has ", run,
                "; give the earlier --seed, --limit and --data, or another --checkpoint");
  }

  torch::serialize::InputArchive weights;
  archive.read("model", weights);
  model.load(weights);
  torch::serialize::InputArchive moments;
  archive.read("optimizer", moments);
  optimizer.load(moments);

  torch::Tensor state;
  archive.read("generator", state);
  at::Generator(at::detail::getDefaultCPUGenerator()).set_state(state);
  c10::IValue epochs_done;
  archive.read("epochs_done", epochs_done);
  return epochs_done.toInt();
}

}  // namespace fashion_mnist
