#pragma once

#include <wick/io/archive.h>
#include <wick/tensor.h>

#include <functional>
#include <memory>
#include <unordered_map>

namespace wick::detail {

/// An optimizer's option that remembers whether it was set, so that a group can inherit the options that were not.
template <class T>
class Inheritable {
 public:
  Inheritable(T initial) : initial_(initial), value_(initial) {}

  const T& value() const { return value_; }
  T& value() { return value_; }
  void set(T value) {
    value_ = value;
    is_set_ = true;
  }
  void inherit(const Inheritable& from) {
    if (!is_set_ && value_ == initial_) value_ = from.value_;
  }

 private:
  T initial_;
  T value_;
  bool is_set_ = false;
};

struct ParameterIndex;

}  // namespace wick::detail

/// `WICK_ARG` for an option of `Options` that a parameter group may inherit.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and a name
#define WICK_DETAIL_INHERITABLE_ARG(Options, Type, name)        \
 public:                                                        \
  Options& name(Type value) {                                   \
    name##_.set(value);                                         \
    return static_cast<Options&>(*this);                        \
  }                                                             \
  const Type& name() const noexcept { return name##_.value(); } \
  Type& name() noexcept { return name##_.value(); }             \
                                                                \
 private:                                                       \
  ::wick::detail::Inheritable<Type> name##_
// NOLINTEND(bugprone-macro-parentheses)

namespace wick::optim {

/// What an optimizer remembers about one parameter.
class WICK_API OptimizerParamState {
 public:
  virtual ~OptimizerParamState();
  virtual std::unique_ptr<OptimizerParamState> clone() const = 0;

  /// The members to save, whose tensors have their parameter's sizes.
  virtual serialize::Fields fields();
  /// These save and load the `fields`, and throw if there are none.
  virtual void serialize(wick::serialize::OutputArchive& archive) const;
  virtual void serialize(wick::serialize::InputArchive& archive);
};

/// A base that gives a state `clone`.
template <class Derived>
class OptimizerCloneableParamState : public OptimizerParamState {
 public:
  std::unique_ptr<OptimizerParamState> clone() const override {
    return std::make_unique<Derived>(static_cast<const Derived&>(*this));
  }
};

/// The settings of a parameter group.
class WICK_API OptimizerOptions {
 public:
  virtual ~OptimizerOptions();
  virtual std::unique_ptr<OptimizerOptions> clone() const = 0;

  /// The learning rate. These throw unless the options have one.
  virtual double get_lr() const;
  virtual void set_lr(double lr);

  /// The members to save.
  virtual serialize::Fields fields();
  /// These save and load the `fields`, and throw if there are none.
  virtual void serialize(wick::serialize::OutputArchive& archive) const;
  virtual void serialize(wick::serialize::InputArchive& archive);

 private:
  friend class Optimizer;

  /// Copies the options that were left unset from `defaults`, which has the same type. Throws if a value is out of
  /// range.
  virtual void inherit_and_validate(const OptimizerOptions& defaults);
};

/// Whether both have one class and equal `fields`.
WICK_API bool operator==(const OptimizerOptions& a, const OptimizerOptions& b);
WICK_API bool operator==(const OptimizerParamState& a, const OptimizerParamState& b);

/// A base that gives options `clone`.
template <class Derived>
class OptimizerCloneableOptions : public OptimizerOptions {
 public:
  std::unique_ptr<OptimizerOptions> clone() const override {
    return std::make_unique<Derived>(static_cast<const Derived&>(*this));
  }
};

/// Parameters that share their options. Options that a group leaves unset are the optimizer's.
class WICK_API OptimizerParamGroup {
 public:
  OptimizerParamGroup(std::vector<Tensor> params);
  OptimizerParamGroup(std::vector<Tensor> params, std::unique_ptr<OptimizerOptions> options);
  OptimizerParamGroup(const OptimizerParamGroup& other);
  OptimizerParamGroup(OptimizerParamGroup&& other) noexcept;
  OptimizerParamGroup& operator=(OptimizerParamGroup other) noexcept;
  ~OptimizerParamGroup();

  std::vector<Tensor>& params();
  const std::vector<Tensor>& params() const { return params_; }

  bool has_options() const;
  /// Throws if the group has none.
  OptimizerOptions& options();
  const OptimizerOptions& options() const;
  void set_options(std::unique_ptr<OptimizerOptions> options);

  /// The rate that the group had when a scheduler first saw it.
  optional<double>& initial_lr() { return initial_lr_; }
  const optional<double>& initial_lr() const { return initial_lr_; }

 private:
  friend class Optimizer;

  void invalidate_index() const noexcept;

  std::vector<Tensor> params_;
  std::unique_ptr<OptimizerOptions> options_;
  optional<double> initial_lr_;
  /// The parameter index of the optimizer that holds this group, or null.
  std::shared_ptr<detail::ParameterIndex> index_;
};

/// Updates parameters from their gradients. A parameter without a gradient is skipped, and its state stays as it is.
/// The built-in optimizers keep the state of a 16-bit parameter in float32.
class WICK_API Optimizer {
 public:
  using LossClosure = std::function<Tensor()>;
  /// Each parameter's state, from its first step on, under its `unsafeGetTensorImpl()`.
  using State = std::unordered_map<void*, std::unique_ptr<OptimizerParamState>>;

  explicit Optimizer(const std::vector<OptimizerParamGroup>& param_groups, std::unique_ptr<OptimizerOptions> defaults);
  explicit Optimizer(std::vector<Tensor> parameters, std::unique_ptr<OptimizerOptions> defaults);
  Optimizer(Optimizer&& other) noexcept;
  Optimizer& operator=(Optimizer&& other) noexcept;
  virtual ~Optimizer();

  /// Takes one step. If given, `closure` first computes the gradients and the loss, which is returned.
  virtual Tensor step(LossClosure closure = nullptr) = 0;

  /// Drops the parameters' gradients, or fills them with zeros.
  void zero_grad(bool set_to_none = true);

  /// Throws unless the parameters are leaves that the optimizer does not have yet.
  void add_param_group(const OptimizerParamGroup& param_group);

  /// These save and load the options of each group and the state of each parameter. `load` needs the same kind of
  /// optimizer, with as many groups and parameters in the same order, and changes nothing if it throws. It also reads
  /// what Python's and LibTorch's optimizers saved.
  virtual void save(serialize::OutputArchive& archive) const;
  virtual void load(serialize::InputArchive& archive);

  /// The parameters of the first group, and the number of those in all groups.
  const std::vector<Tensor>& parameters() const;
  size_t size() const;

  std::vector<OptimizerParamGroup>& param_groups() noexcept { return param_groups_; }
  const std::vector<OptimizerParamGroup>& param_groups() const noexcept { return param_groups_; }
  OptimizerOptions& defaults() noexcept;
  const OptimizerOptions& defaults() const noexcept;
  State& state() noexcept { return state_; }
  const State& state() const noexcept { return state_; }

 protected:
  /// A blank state for `load` to fill. It throws unless overridden.
  virtual std::unique_ptr<OptimizerParamState> new_state() const;

  std::vector<OptimizerParamGroup> param_groups_;
  State state_;
  std::unique_ptr<OptimizerOptions> defaults_;

 private:
  void update_index();

  std::shared_ptr<detail::ParameterIndex> index_;
};

}  // namespace wick::optim
