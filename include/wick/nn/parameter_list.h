#pragma once

#include <wick/nn/module.h>

// Containers of parameters. Each tensor keeps its own `requires_grad`.

namespace wick::detail {

template <class Derived>
class WICK_API ParameterContainer : public nn::Cloneable<Derived> {
 public:
  size_t size() const noexcept { return this->parameters_.size(); }
  bool is_empty() const noexcept { return size() == 0; }
  auto begin() { return this->parameters_.begin(); }
  auto begin() const { return this->parameters_.begin(); }
  auto end() { return this->parameters_.end(); }
  auto end() const { return this->parameters_.end(); }

  void reset() override {}
  std::shared_ptr<nn::Module> clone(const optional<Device>& device = nullopt) const override;

 protected:
  OrderedDict<std::string, Tensor>& entries() { return this->parameters_; }
  const OrderedDict<std::string, Tensor>& entries() const { return this->parameters_; }
  Tensor& add(std::string name, const Tensor& tensor);
};

}  // namespace wick::detail

namespace wick::nn {

/// Parameters in order, called "0", "1" and so on.
class WICK_API ParameterListImpl : public detail::ParameterContainer<ParameterListImpl> {
 public:
  ParameterListImpl();
  template <std::same_as<Tensor>... Tensors>
  explicit ParameterListImpl(const Tensors&... tensors) {
    (append(tensors), ...);
  }

  void append(const Tensor& tensor);
  void append(const OrderedDict<std::string, Tensor>::Item& item) { append(*item); }
  /// The container may be this one.
  template <class Container>
  void extend(const Container& container) {
    for (const auto& each : std::vector(container.begin(), container.end())) append(each);
  }

  Tensor& at(size_t position);
  const Tensor& at(size_t position) const;
  Tensor& operator[](size_t position) { return at(position); }
  const Tensor& operator[](size_t position) const { return at(position); }

  void pretty_print(std::ostream& out) const override;
};
WICK_MODULE(ParameterList);

/// Parameters by name.
class WICK_API ParameterDictImpl : public detail::ParameterContainer<ParameterDictImpl> {
 public:
  ParameterDictImpl();
  explicit ParameterDictImpl(const OrderedDict<std::string, Tensor>& parameters);

  Tensor& insert(std::string key, const Tensor& tensor);
  /// Inserts the items of a container, each in place of any with its key.
  template <class Container>
  void update(const Container& container) {
    for (const auto& item : container) (contains(item.key()) ? get(item.key()) : insert(item.key(), *item)) = *item;
  }
  Tensor pop(const std::string& key);
  void clear();

  bool empty() const noexcept { return is_empty(); }
  bool contains(const std::string& key) const;
  std::vector<std::string> keys() const;
  std::vector<Tensor> values() const;
  Tensor& get(const std::string& key);
  const Tensor& get(const std::string& key) const;
  Tensor& operator[](const std::string& key) { return get(key); }
  const Tensor& operator[](const std::string& key) const { return get(key); }

  void pretty_print(std::ostream& out) const override;
};
WICK_MODULE(ParameterDict);

}  // namespace wick::nn
