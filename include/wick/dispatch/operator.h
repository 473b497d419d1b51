#pragma once

#include <wick/core/function_ref.h>
#include <wick/dispatch/derivative.h>

#include <atomic>
#include <span>

namespace wick {

/// What the dispatcher must know about an operator. Tags combine with `|`.
enum class Tags : uint16_t {
  None = 0,
  /// Each output element depends on the matching input elements alone. The kernel accepts an output with any strides,
  /// or one that is also an input, and takes 0-dim CPU tensors on any device.
  Pointwise = 1,
  /// The output is a view of the first argument, as the rule describes it. There is no kernel.
  View = 2,
  /// The output is left uninitialised. There is no kernel.
  Uninitialised = 4,
  /// The kernel draws from a generator.
  Random = 8,
  /// The input and the output are on different devices. The kernel of the device that is not the CPU runs.
  CrossDevice = 16,
  /// The output is the first argument with some elements changed. The kernel accepts an output with any strides. If the
  /// output is that argument itself, the kernel need not touch the other elements.
  Updating = 32,
  /// The output is a view that selects some of the elements, none of them twice. Its only formula must take `grad` and
  /// then the arguments in order, which lets the engine add the gradient straight into that part of the input's
  /// gradient.
  Part = 64,
  /// What `autocast` converts the floating operands of the functional form to: its own 16-bit dtype, float32, or the
  /// widest dtype among them.
  AutocastLow = 128,
  AutocastFloatOnCpu = 256,
  AutocastFloatOnGpu = 512,
  AutocastFloat = AutocastFloatOnCpu | AutocastFloatOnGpu,
  AutocastWidest = 1024,
  /// The kernel throws for some element values, such as an index out of range. If it is also `Pointwise`, it throws
  /// only for integer operands.
  ChecksElements = 2048,
  /// `AutocastLow`, but not for tensors on the CPU.
  AutocastLowOnGpu = 4096,
  /// It takes complex dtypes too, and its result is a holomorphic function of its operands. See Note [Complex numbers].
  Holomorphic = 8192,
  /// Its ordinary kernels and its formulas are written for complex dtypes too.
  HandlesComplex = 16384,
};
constexpr Tags operator|(Tags a, Tags b) { return static_cast<Tags>(static_cast<int>(a) | static_cast<int>(b)); }

// Note [Complex numbers]
//
// The gradient of a complex tensor is dL/dx + i dL/dy, as in PyTorch. For a holomorphic function f, that makes the
// input's gradient grad * conj(f'), where the formula for real numbers computes grad * f'. So autograd conjugates what
// goes into such a formula and what comes out, and one formula serves both kinds of number.
//
// A `Holomorphic` operator has a second kernel for calls with a complex operand or result, so that the first need not
// know of them. Most of those kernels are composed of real operators, in kernels/composed.

/// Where a call puts its result: in new tensors, over an operand (`add_`), or in tensors that it resizes (`add_out`).
enum class Form : uint8_t { Functional, InPlace, Out };

class Operator;

namespace detail {

struct Redispatch;

template <class T, class... Choices>
concept IsOneOf = (std::is_same_v<T, Choices> || ...);

/// The types that an operator's signature may use. Every mode knows how to find the tensors in these, and `compile`
/// how to compare them.
template <class T>
concept IsOperatorArgument =
    std::is_enum_v<T> || IsOneOf<T, Tensor, TensorList, Scalar, int, int64_t, double, bool, IntArrayRef, Dims, Device,
                                 TensorSpec, std::vector<TensorSpec>, Generator>;

/// One call on its way through the dispatcher.
struct Call {
  const Operator& op;
  Form form;
  /// A functional call fills these in. The in-place and out forms receive them from the caller.
  std::span<Tensor> outputs;
  /// For each argument, the tensors in it.
  ArrayRef<TensorList> inputs;
  /// The `Device` argument of a factory, if any; `Operator::route` replaces it with the outputs' device.
  optional<Device> device;
  /// Whether autograd records the call; `Operator::route` decides.
  bool recorded = false;
  /// Whether an operand is complex; `Operator::route` decides.
  bool has_complex_operand = false;
};

}  // namespace detail

/// An operator seen without its C++ signature, as modes and boxed fallbacks see it. `Op` is the typed form.
class WICK_API Operator {
 public:
  Operator(const Operator&) = delete;
  Operator& operator=(const Operator&) = delete;

  const char* name() const { return schema_.name(); }
  const Schema& schema() const { return schema_; }
  size_t output_count() const { return output_count_; }
  Tags tags() const { return tags_; }
  constexpr bool has(Tags tag) const { return (static_cast<int>(tags_) & static_cast<int>(tag)) != 0; }

  /// The dtypes that its tensors and results may have. The dispatcher refuses any other.
  DtypeSet dtypes() const { return dtypes_; }

  bool is_differentiable() const { return differentiable_; }
  /// Whether that output requires grad when it is floating and an input does.
  bool is_differentiable(size_t output) const {
    if (named_gradients_ != 0) return ((named_gradients_ >> output) & 1U) != 0;
    // Formulas that take no gradient, such as a step function's zeros, are about the first output.
    return differentiable_ && (formula_count_ == 0 || output == 0);
  }
  ArrayRef<detail::Formula> formulas() const { return {formulas_.data(), formula_count_}; }

  /// Whether it is one of the library's own operators, whose kernels depend on nothing but their arguments.
  bool is_builtin() const { return builtin_; }
  bool needs_kernel() const { return !has(Tags::View | Tags::Uninitialised); }
  /// Whether a kernel is registered for `device`. A backend that has not been loaded has none.
  bool has_kernel(DeviceType device) const { return kernel(device) != nullptr; }

  bool has_complex_kernel(DeviceType device) const { return complex_kernel(device) != nullptr; }

  /// Calls the operator with boxed arguments, through every active mode, exactly as a typed call would.
  std::vector<Tensor> call(ArrayRef<IValue> arguments) const;

 protected:
  using ErasedKernel = void (*)();
  /// Runs a kernel on the given outputs. If the kernel is null, it runs the backend's boxed fallback.
  using Launch = FunctionRef<void(ErasedKernel, const Tensor* outputs, DeviceType)>;

  /// Functions that unbox the arguments and call the typed code. They are instantiated once for each signature.
  struct Thunks {
    void (*invoke)(const Operator&, std::span<Tensor> outputs, const IValue* arguments);
    void (*execute)(const detail::Call&, const IValue* arguments);
    void (*launch)(ErasedKernel, const Tensor* outputs, const IValue* arguments);
  };

  constexpr Operator(const Schema& schema, Tags tags, size_t argument_count, size_t output_count, const Thunks& thunks)
      : tags_(tags), output_count_(output_count), thunks_(&thunks), schema_(schema) {
    if (schema.arguments().size() != argument_count) detail::throw_bad_definition("name each argument in the schema");
    if (has(Tags::Holomorphic | Tags::HandlesComplex)) dtypes_ = kBasicDtypes | kComplexDtypes;
    // These operators never interpret an element.
    if (has(Tags::View | Tags::Uninitialised | Tags::CrossDevice)) dtypes_ = DtypeSet::all();
  }
  ~Operator() = default;

  constexpr void add_derivative(detail::NoFormula reason) { differentiable_ = reason != kNotDifferentiable; }
  constexpr void add_derivative(const detail::NamedFormula& named) {
    if (formula_count_ == formulas_.size()) detail::throw_bad_definition("an operator may have at most 4 formulas");
    formulas_[formula_count_] = named.resolve(schema_);
    named_gradients_ |= formulas_[formula_count_++].named_gradients;
    if (output_count_ > 0 && (named_gradients_ >> output_count_) != 0) {
      detail::throw_bad_definition("a gradient names an output that the signature lacks");
    }
  }

  constexpr void set_dtypes(DtypeSet dtypes) { dtypes_ = dtypes; }
  void set_erased_kernel(DeviceType device, ErasedKernel kernel);
  void set_erased_complex_kernel(DeviceType device, ErasedKernel kernel) {
    complex_kernels_[static_cast<size_t>(device)].store(kernel, std::memory_order_release);
  }

  /// Checks that the tensors are defined and on one device, and stores that device in `call`. Returns whether a mode
  /// wants to see the call, which must then be boxed.
  bool route(detail::Call& call) const;
  static void run_modes(const detail::Call& call, ArrayRef<IValue> arguments);
  /// Allocates or prepares the outputs that the rule described, runs the kernel, and records the writes.
  void produce(const detail::Call& call, const TensorSpec* specs, Launch launch) const;
  void run_fallback(DeviceType device, const Tensor* outputs, ArrayRef<IValue> arguments) const;
  /// Puts the name of the called form, such as "add_", on an error from the rule or the kernel.
  void add_name_to(Error& error, Form form) const;

 private:
  friend detail::Redispatch;

  ErasedKernel kernel(DeviceType device) const {
    return kernels_[static_cast<size_t>(device)].load(std::memory_order_acquire);
  }
  ErasedKernel complex_kernel(DeviceType device) const {
    return complex_kernels_[static_cast<size_t>(device)].load(std::memory_order_acquire);
  }
  void run_kernel(const detail::Call& call, const Tensor* outputs, Launch launch) const;

  std::array<std::atomic<ErasedKernel>, detail::kDeviceTypeCount> kernels_{};
  std::array<std::atomic<ErasedKernel>, detail::kDeviceTypeCount> complex_kernels_{};
  DtypeSet dtypes_ = kBasicDtypes;
  Tags tags_;
  bool differentiable_ = true;
  bool builtin_ = false;
  /// Bit i is set if any formula takes the gradient of output i.
  uint16_t named_gradients_ = 0;
  size_t output_count_;
  const Thunks* thunks_;
  Schema schema_;
  std::array<detail::Formula, 4> formulas_{};
  size_t formula_count_ = 0;
};

/// Lists an operator in the registry, which `Op::set_kernel` also does. Throws if another one has its name.
WICK_API void register_operator(const Operator& op);

/// Every registered operator, sorted by name.
WICK_API std::vector<const Operator*> registered_operators();

/// The registered operator of that name, or null.
WICK_API const Operator* find_operator(std::string_view name);

/// Whether this thread's calls are being traced.
WICK_API bool is_tracing();

/// For kernels: names the algorithm that this call chose, for the trace. Costs a branch when there is no trace.
WICK_API void trace_algorithm(std::string_view algorithm);

}  // namespace wick
