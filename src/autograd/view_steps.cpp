#include "src/autograd/view_steps.h"

#include "src/ops/storage_gradient.h"

namespace wick::autograd {
namespace {

class ViewStep final : public Step {
 public:
  explicit ViewStep(const TensorSpec& base) : base_(base) {}

  std::string name() const override { return "AsStridedBackward0"; }

  void apply(std::span<Tensor> gradients, std::span<Owed> owed) override {
    owed[0].gradient = as_strided_backward(gradients[0], base_, ports[0].spec);
  }

 private:
  TensorSpec base_;
};

class SpliceStep final : public Step {
 public:
  explicit SpliceStep(const TensorSpec& view) : view_(view) {}

  std::string name() const override { return "CopySlices"; }

  void apply(std::span<Tensor> gradients, std::span<Owed> owed) override {
    const TensorSpec& base = ports[0].spec;
    const StorageGradient storage(gradients[0], base, view_);
    if (owed[0].wanted) owed[0].gradient = storage.share_of(view_).clone();
    if (!owed[1].wanted) return;
    storage.clear(view_);
    owed[1].gradient = storage.share_of(base);
  }

 private:
  TensorSpec view_;
};

}  // namespace

std::shared_ptr<Step> make_view_step(const Tensor& view, const Tensor& base, Edge to_base) {
  auto step = std::make_shared<ViewStep>(base.spec());
  step->ports.emplace_back(view);
  step->edges = {std::move(to_base)};
  return step;
}

std::shared_ptr<Step> make_splice_step(const Tensor& view, Edge to_writer, const Tensor& base, Edge to_old_base) {
  auto step = std::make_shared<SpliceStep>(view.spec());
  step->ports.emplace_back(base);
  step->edges = {std::move(to_writer), std::move(to_old_base)};
  return step;
}

}  // namespace wick::autograd
