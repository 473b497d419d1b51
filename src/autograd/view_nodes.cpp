#include "src/autograd/view_nodes.h"

#include "src/ops/storage_gradient.h"

namespace wick::autograd {
namespace {

class AsStridedBackward final : public NodeImpl {
 public:
  explicit AsStridedBackward(const TensorSpec& base) : base_(base) {}

  std::string name() const override { return "AsStridedBackward0"; }

  void apply(std::span<Tensor> gradients, std::span<PendingGradient> pending) override {
    pending[0].gradient = as_strided_backward(gradients[0], base_, ports[0].spec);
  }

 private:
  TensorSpec base_;
};

class CopySlices final : public NodeImpl {
 public:
  explicit CopySlices(const TensorSpec& view) : view_(view) {}

  std::string name() const override { return "CopySlices"; }

  void apply(std::span<Tensor> gradients, std::span<PendingGradient> pending) override {
    const TensorSpec& base = ports[0].spec;
    const StorageGradient storage(gradients[0], base, view_);
    if (pending[0].wanted) pending[0].gradient = storage.share_of(view_).clone();
    if (!pending[1].wanted) return;
    storage.clear(view_);
    pending[1].gradient = storage.share_of(base);
  }

 private:
  TensorSpec view_;
};

}  // namespace

std::shared_ptr<NodeImpl> make_view_node(const Tensor& view, const Tensor& base, Edge to_base) {
  auto node = std::make_shared<AsStridedBackward>(base.spec());
  node->ports.emplace_back(view);
  node->edges = {std::move(to_base)};
  return node;
}

std::shared_ptr<NodeImpl> make_copy_slices_node(const Tensor& view, Edge to_writer, const Tensor& base,
                                                Edge to_old_base) {
  auto node = std::make_shared<CopySlices>(view.spec());
  node->ports.emplace_back(base);
  node->edges = {std::move(to_writer), std::move(to_old_base)};
  return node;
}

}  // namespace wick::autograd
