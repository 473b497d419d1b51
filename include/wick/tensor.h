#pragma once

#include <wick/core/accessor.h>
#include <wick/core/error.h>
#include <wick/core/generator.h>
#include <wick/core/scalar.h>
#include <wick/core/tensor_impl.h>

#include <tuple>

namespace wick {
namespace autograd {
class Node;
}
namespace cuda {
class Stream;
}
namespace indexing {
class TensorIndex;
}
template <class T>
class List;

class Tensor;
using TensorList = ArrayRef<Tensor>;

/// A handle to an array of numbers. Copying the handle shares the elements, and `const` protects only the handle, so
/// in-place methods are const. A method that is not described here is the function of that name in <wick/ops.h>.
class WICK_API Tensor {
 public:
  /// An undefined tensor. Asking it for its sizes, or giving it to an operator, throws.
  Tensor() = default;
  explicit Tensor(detail::Ref<detail::TensorImpl> impl) : impl_(std::move(impl)) {}
  Tensor(const Tensor&) = default;
  Tensor(Tensor&&) noexcept = default;
  ~Tensor() = default;

  /// Assigning to a variable rebinds it. Assigning to a temporary, as in `x[0] = y`, writes the elements.
  Tensor& operator=(const Tensor& other) & = default;
  Tensor& operator=(Tensor&& other) & noexcept = default;
  Tensor& operator=(const Tensor& source) && { return copy_(source); }
  Tensor& operator=(const Scalar& value) && { return fill_(value); }

  // Facts.
  bool defined() const { return static_cast<bool>(impl_); }
  void reset() { impl_ = {}; }
  const TensorSpec& spec() const { return impl().spec(); }
  IntArrayRef sizes() const { return spec().sizes; }
  IntArrayRef strides() const { return spec().strides; }
  int64_t size(int64_t dim) const { return spec().sizes[position_of(dim, "size")]; }
  int64_t stride(int64_t dim) const { return spec().strides[position_of(dim, "stride")]; }
  int64_t dim() const { return spec().dim(); }
  int64_t ndimension() const { return dim(); }
  int64_t numel() const { return defined() ? impl_->numel() : 0; }
  int64_t storage_offset() const { return spec().offset; }
  ScalarType scalar_type() const { return spec().dtype; }
  TypeMeta dtype() const { return scalar_type(); }
  Device device() const { return storage().device(); }
  static Layout layout() { return kStrided; }
  TensorOptions options() const { return TensorOptions(scalar_type()).device(device()); }
  int64_t element_size() const { return static_cast<int64_t>(elementSize(scalar_type())); }
  size_t nbytes() const { return static_cast<size_t>(numel() * element_size()); }
  size_t itemsize() const { return elementSize(scalar_type()); }
  /// The device's index, which is -1 on the CPU.
  DeviceIndex get_device() const { return device().index(); }
  bool is_same_size(const Tensor& other) const { return sizes() == other.sizes(); }
  bool is_cpu() const { return device().is_cpu(); }
  bool is_cuda() const { return device().is_cuda(); }
  bool is_floating_point() const { return isFloatingType(scalar_type()); }
  bool is_contiguous() const { return impl().is_contiguous(); }
  bool is_contiguous(MemoryFormat format) const { return spec().is_contiguous(format); }
  MemoryFormat suggest_memory_format() const { return spec().suggest_memory_format(); }
  const Storage& storage() const { return impl().storage(); }
  /// Whether both are handles to one tensor.
  bool is_same(const Tensor& other) const { return impl_.get() == other.impl_.get(); }
  /// Whether both view one storage.
  bool is_alias_of(const Tensor& other) const { return storage().is_alias_of(other.storage()); }

  /// The address of the first element. The typed forms throw unless `T` is the tensor's element type.
  /// Since the pointer may be used at any time, `compile` and autocast no longer keep what they make of the storage.
  void* data_ptr() const;
  const void* const_data_ptr() const;
  void* mutable_data_ptr() const { return data_ptr(); }
  template <class T>
  T* data_ptr() const {
    if (kScalarTypeOf<std::remove_const_t<T>> != scalar_type()) throw_wrong_type(kScalarTypeOf<std::remove_const_t<T>>);
    if constexpr (std::is_const_v<T>) {
      return static_cast<T*>(const_data_ptr());
    } else {
      return static_cast<T*>(data_ptr());
    }
  }
  template <class T>
  const T* const_data_ptr() const {
    return data_ptr<const T>();
  }
  template <class T>
  T* mutable_data_ptr() const {
    return data_ptr<T>();
  }
  template <class T>
  T* data() const {
    return data_ptr<T>();
  }
  template <class T, size_t N>
  TensorAccessor<T, N> accessor() const {
    check_accessor(N);
    return {data_ptr<T>(), sizes().data(), strides().data()};
  }
  /// The value of a tensor that has one element.
  Scalar item() const;
  template <class T>
  T item() const {
    return item().to<T>();
  }
  /// The device and dtype, such as "CPUFloatType".
  std::string toString() const;
  /// Writes `toString` and the sizes to standard error.
  void print() const;

  // Autograd.
  bool requires_grad() const { return defined() && impl_->requires_grad(); }
  /// Starts or stops collecting the gradient of a floating leaf.
  const Tensor& requires_grad_(bool wanted = true) const;
  const Tensor& set_requires_grad(bool wanted) const { return requires_grad_(wanted); }
  /// The gradient that `backward` has accumulated, which is undefined until then.
  const Tensor& grad() const;
  Tensor& mutable_grad() const;
  /// The node that differentiates the operator that made this tensor; null for a leaf.
  std::shared_ptr<autograd::Node> grad_fn() const;
  bool is_leaf() const;
  /// Adds this tensor's gradient with respect to each leaf to that leaf's `grad`, or only to those of `inputs`.
  /// `gradient` may be left out for a single element. `create_graph` makes the gradients differentiable.
  void backward(const Tensor& gradient = {}, optional<bool> retain_graph = nullopt, bool create_graph = false,
                optional<TensorList> inputs = nullopt) const;
  /// Makes `backward` fill the `grad` of a tensor that is not a leaf.
  void retain_grad() const;
  /// Calls `hook` with this tensor's gradient during `backward`. A defined tensor that it returns replaces the
  /// gradient.
  template <class Hook>
  unsigned register_hook(Hook hook) const {
    return add_hook([hook = std::move(hook)](const Tensor& grad) mutable -> Tensor {
      if constexpr (std::is_void_v<decltype(hook(grad))>) {
        hook(grad);
        return {};
      } else {
        return hook(grad);
      }
    });
  }
  void remove_hook(unsigned position) const;
  /// Cuts this tensor off from the graph.
  Tensor& detach_() const;
  /// The same elements outside the graph. Unlike with `detach`, autograd does not notice writes to them.
  Tensor data() const;
  /// Makes this tensor, for every handle to it, hold the elements of `other`.
  void set_data(const Tensor& other) const;
  /// The number of in-place writes so far.
  int64_t _version() const { return impl().version().value(); }

  // Create: <wick/ops/create.h>. The `new_` methods default to this tensor's dtype and device.
  Tensor new_empty(IntArrayRef sizes, TensorOptions options = {}) const;
  Tensor new_empty_strided(IntArrayRef sizes, IntArrayRef strides, TensorOptions options = {}) const;
  Tensor new_zeros(IntArrayRef sizes, TensorOptions options = {}) const;
  Tensor new_ones(IntArrayRef sizes, TensorOptions options = {}) const;
  Tensor new_full(IntArrayRef sizes, const Scalar& value, TensorOptions options = {}) const;
  Tensor& fill_(const Scalar& value) const;
  Tensor& fill_(const Tensor& value) const;
  Tensor& zero_() const;
  /// Gives this tensor new sizes and dense strides, growing its storage if need be. New elements are uninitialised.
  const Tensor& resize_(IntArrayRef sizes, optional<MemoryFormat> format = nullopt) const;
  const Tensor& resize_as_(const Tensor& other) const { return resize_(other.sizes()); }

  // Random: <wick/ops/random.h>.
  /// Fills with numbers from [from, to).
  Tensor& uniform_(double from = 0, double to = 1, const optional<Generator>& generator = nullopt) const;
  Tensor& normal_(double mean = 0, double std = 1, const optional<Generator>& generator = nullopt) const;
  Tensor& bernoulli_(double p = 0.5, const optional<Generator>& generator = nullopt) const;
  Tensor& bernoulli_(const Tensor& p, const optional<Generator>& generator = nullopt) const;
  Tensor bernoulli(const optional<Generator>& generator = nullopt) const;
  Tensor bernoulli(double p, const optional<Generator>& generator = nullopt) const;
  Tensor multinomial(int64_t num_samples, bool replacement = false,
                     const optional<Generator>& generator = nullopt) const;

  // Copy: <wick/ops/copy.h>.
  /// Overwrites the elements with those of `source`, which is broadcast, cast and moved between devices as needed.
  Tensor& copy_(const Tensor& source, bool non_blocking = false) const;
  Tensor clone(optional<MemoryFormat> format = nullopt) const;
  /// This tensor if it is laid out as `format` says, and otherwise a copy that is.
  Tensor contiguous(MemoryFormat format = MemoryFormat::Contiguous) const;
  /// This tensor if it has that dtype, device and format and `copy` is false, and otherwise a converted copy.
  Tensor to(TensorOptions options = {}, bool non_blocking = false, bool copy = false,
            optional<MemoryFormat> format = nullopt) const;
  Tensor to(Device device, ScalarType dtype, bool non_blocking = false, bool copy = false,
            optional<MemoryFormat> format = nullopt) const;
  Tensor to(const Tensor& other, bool non_blocking = false, bool copy = false,
            optional<MemoryFormat> format = nullopt) const;
  Tensor toType(ScalarType dtype) const { return to(dtype); }
  Tensor type_as(const Tensor& other) const { return to(other); }
  Tensor cpu() const { return to(kCPU); }
  Tensor cuda() const { return is_cuda() ? *this : to(kCUDA); }
  /// A `non_blocking` copy between a GPU and pinned memory does not hold up the host. Pinned memory cannot grow.
  Tensor pin_memory() const;
  bool is_pinned() const;
  /// Tells the allocator that a kernel of your own uses the tensor on `stream`. Wick's operators do that themselves.
  void record_stream(wick::cuda::Stream stream) const;

  // View: <wick/ops/view.h>.
  /// The same elements in the same order with other sizes, one of which may be -1. Throws if that needs a copy.
  Tensor view(IntArrayRef sizes) const;
  /// The same bytes as another dtype, outside the autograd graph. If its size differs, so does the last dimension.
  template <class Dtype>  // A template, or `view({})` would choose it.
    requires std::is_same_v<Dtype, ScalarType>
  Tensor view(Dtype dtype) const {
    return reinterpreted(dtype);
  }
  Tensor view_as(const Tensor& other) const { return view(other.sizes()); }
  /// Repeats dimensions of size 1, and adds leading ones, without copying. A size of -1 keeps a dimension.
  Tensor expand(IntArrayRef sizes, bool implicit = false) const;
  Tensor expand_as(const Tensor& other) const { return expand(other.sizes()); }
  /// Every window of `size` elements along `dim`, `step` apart, in a new last dimension.
  Tensor unfold(int64_t dim, int64_t size, int64_t step) const;
  Tensor reshape(IntArrayRef sizes) const;
  Tensor reshape_as(const Tensor& other) const { return reshape(other.sizes()); }
  Tensor flatten(int64_t start_dim = 0, int64_t end_dim = -1) const;
  Tensor unflatten(int64_t dim, IntArrayRef sizes) const;
  Tensor squeeze() const;
  Tensor squeeze(int64_t dim) const;
  Tensor squeeze(IntArrayRef dims) const;
  Tensor unsqueeze(int64_t dim) const;
  Tensor permute(IntArrayRef dims) const;
  Tensor transpose(int64_t dim0, int64_t dim1) const;
  Tensor t() const;
  Tensor movedim(int64_t source, int64_t destination) const;
  Tensor movedim(IntArrayRef source, IntArrayRef destination) const;
  Tensor broadcast_to(IntArrayRef sizes) const;
  Tensor narrow(int64_t dim, int64_t start, int64_t length) const;
  Tensor narrow(int64_t dim, const Tensor& start, int64_t length) const;
  Tensor slice(int64_t dim = 0, optional<int64_t> start = nullopt, optional<int64_t> end = nullopt,
               int64_t step = 1) const;
  Tensor select(int64_t dim, int64_t index) const;
  Tensor operator[](int64_t index) const { return select(0, index); }
  Tensor operator[](const Tensor& index) const;
  std::vector<Tensor> split(int64_t size, int64_t dim = 0) const;
  std::vector<Tensor> split(IntArrayRef sizes, int64_t dim = 0) const;
  std::vector<Tensor> split_with_sizes(IntArrayRef sizes, int64_t dim = 0) const;
  std::vector<Tensor> chunk(int64_t chunks, int64_t dim = 0) const;
  std::vector<Tensor> unbind(int64_t dim = 0) const;
  Tensor diagonal(int64_t offset = 0, int64_t dim1 = 0, int64_t dim2 = 1) const;
  Tensor as_strided(IntArrayRef sizes, IntArrayRef strides, optional<int64_t> storage_offset = nullopt) const;
  Tensor detach() const;
  /// These change how this tensor, for every handle to it, views its elements.
  Tensor& squeeze_() const;
  Tensor& squeeze_(int64_t dim) const;
  Tensor& squeeze_(IntArrayRef dims) const;
  Tensor& unsqueeze_(int64_t dim) const;
  Tensor& transpose_(int64_t dim0, int64_t dim1) const;
  Tensor& t_() const;
  const Tensor& as_strided_(IntArrayRef sizes, IntArrayRef strides, optional<int64_t> storage_offset = nullopt) const;

  // Rearrange: <wick/ops/rearrange.h>.
  /// Tiles the tensor as often along each dimension as `repeats` says, which may add leading ones.
  Tensor repeat(IntArrayRef repeats) const;
  Tensor repeat_interleave(int64_t repeats, optional<int64_t> dim = nullopt,
                           optional<int64_t> output_size = nullopt) const;
  Tensor repeat_interleave(const Tensor& repeats, optional<int64_t> dim = nullopt,
                           optional<int64_t> output_size = nullopt) const;
  Tensor flip(IntArrayRef dims) const;
  Tensor roll(IntArrayRef shifts, IntArrayRef dims = {}) const;
  Tensor tril(int64_t diagonal = 0) const;
  Tensor& tril_(int64_t diagonal = 0) const;
  Tensor triu(int64_t diagonal = 0) const;
  Tensor& triu_(int64_t diagonal = 0) const;
  Tensor diag(int64_t diagonal = 0) const;

  // Index: <wick/indexing.h> and <wick/ops/index.h>.
  /// Python's `self[a, b, ...]`. Without an index tensor or a bool among the indices, it is a view.
  Tensor index(ArrayRef<indexing::TensorIndex> indices) const;
  Tensor index(std::initializer_list<indexing::TensorIndex> indices) const;
  Tensor index(const List<optional<Tensor>>& indices) const;
  /// Python's `self[a, b, ...] = values`.
  Tensor& index_put_(ArrayRef<indexing::TensorIndex> indices, const Tensor& values) const;
  Tensor& index_put_(ArrayRef<indexing::TensorIndex> indices, const Scalar& value) const;
  Tensor& index_put_(std::initializer_list<indexing::TensorIndex> indices, const Tensor& values) const;
  Tensor& index_put_(std::initializer_list<indexing::TensorIndex> indices, const Scalar& value) const;
  Tensor& index_put_(const List<optional<Tensor>>& indices, const Tensor& values, bool accumulate = false) const;
  Tensor index_put(const List<optional<Tensor>>& indices, const Tensor& values, bool accumulate = false) const;
  Tensor index_select(int64_t dim, const Tensor& index) const;
  Tensor index_add(int64_t dim, const Tensor& index, const Tensor& source, const Scalar& alpha = 1) const;
  Tensor& index_add_(int64_t dim, const Tensor& index, const Tensor& source, const Scalar& alpha = 1) const;
  Tensor index_copy(int64_t dim, const Tensor& index, const Tensor& source) const;
  Tensor& index_copy_(int64_t dim, const Tensor& index, const Tensor& source) const;
  Tensor gather(int64_t dim, const Tensor& index, bool sparse_grad = false) const;
  Tensor scatter(int64_t dim, const Tensor& index, const Tensor& src,
                 optional<std::string_view> reduce = nullopt) const;
  Tensor& scatter_(int64_t dim, const Tensor& index, const Tensor& src,
                   optional<std::string_view> reduce = nullopt) const;
  Tensor scatter(int64_t dim, const Tensor& index, const Scalar& value,
                 optional<std::string_view> reduce = nullopt) const;
  Tensor& scatter_(int64_t dim, const Tensor& index, const Scalar& value,
                   optional<std::string_view> reduce = nullopt) const;
  Tensor scatter_add(int64_t dim, const Tensor& index, const Tensor& src) const;
  Tensor& scatter_add_(int64_t dim, const Tensor& index, const Tensor& src) const;
  Tensor masked_fill(const Tensor& mask, const Scalar& value) const;
  Tensor& masked_fill_(const Tensor& mask, const Scalar& value) const;
  Tensor masked_fill(const Tensor& mask, const Tensor& value) const;
  Tensor& masked_fill_(const Tensor& mask, const Tensor& value) const;
  Tensor masked_select(const Tensor& mask) const;
  Tensor nonzero() const;
  Tensor bincount(const optional<Tensor>& weights = nullopt, int64_t minlength = 0) const;

  // Unary: <wick/ops/unary.h>.
  Tensor abs() const;
  Tensor& abs_() const;
  Tensor neg() const;
  Tensor& neg_() const;
  Tensor sign() const;
  Tensor& sign_() const;
  Tensor reciprocal() const;
  Tensor& reciprocal_() const;
  Tensor square() const;
  Tensor& square_() const;
  Tensor sqrt() const;
  Tensor& sqrt_() const;
  Tensor rsqrt() const;
  Tensor& rsqrt_() const;
  Tensor exp() const;
  Tensor& exp_() const;
  Tensor exp2() const;
  Tensor& exp2_() const;
  Tensor expm1() const;
  Tensor& expm1_() const;
  Tensor log() const;
  Tensor& log_() const;
  Tensor log2() const;
  Tensor& log2_() const;
  Tensor log10() const;
  Tensor& log10_() const;
  Tensor log1p() const;
  Tensor& log1p_() const;
  Tensor sin() const;
  Tensor& sin_() const;
  Tensor cos() const;
  Tensor& cos_() const;
  Tensor tan() const;
  Tensor& tan_() const;
  Tensor asin() const;
  Tensor& asin_() const;
  Tensor acos() const;
  Tensor& acos_() const;
  Tensor atan() const;
  Tensor& atan_() const;
  Tensor sinh() const;
  Tensor& sinh_() const;
  Tensor cosh() const;
  Tensor& cosh_() const;
  Tensor tanh() const;
  Tensor& tanh_() const;
  Tensor erf() const;
  Tensor& erf_() const;
  Tensor sigmoid() const;
  Tensor& sigmoid_() const;
  Tensor floor() const;
  Tensor& floor_() const;
  Tensor ceil() const;
  Tensor& ceil_() const;
  Tensor round() const;
  Tensor& round_() const;
  Tensor trunc() const;
  Tensor& trunc_() const;
  Tensor logical_not() const;
  Tensor& logical_not_() const;
  Tensor bitwise_not() const;
  Tensor& bitwise_not_() const;
  Tensor round(int64_t decimals) const;
  Tensor& round_(int64_t decimals) const;
  Tensor isnan() const;
  Tensor isinf() const;
  Tensor isfinite() const;
  Tensor nan_to_num(optional<double> nan = nullopt, optional<double> posinf = nullopt,
                    optional<double> neginf = nullopt) const;
  Tensor& nan_to_num_(optional<double> nan = nullopt, optional<double> posinf = nullopt,
                      optional<double> neginf = nullopt) const;
  Tensor operator-() const { return neg(); }
  Tensor operator~() const { return bitwise_not(); }

  // Binary: <wick/ops/binary.h>.
  Tensor add(const Tensor& other, const Scalar& alpha = 1) const;
  Tensor& add_(const Tensor& other, const Scalar& alpha = 1) const;
  Tensor add(const Scalar& other, const Scalar& alpha = 1) const;
  Tensor& add_(const Scalar& other, const Scalar& alpha = 1) const;
  Tensor sub(const Tensor& other, const Scalar& alpha = 1) const;
  Tensor& sub_(const Tensor& other, const Scalar& alpha = 1) const;
  Tensor sub(const Scalar& other, const Scalar& alpha = 1) const;
  Tensor& sub_(const Scalar& other, const Scalar& alpha = 1) const;
  Tensor mul(const Tensor& other) const;
  Tensor& mul_(const Tensor& other) const;
  Tensor mul(const Scalar& other) const;
  Tensor& mul_(const Scalar& other) const;
  Tensor div(const Tensor& other) const;
  Tensor& div_(const Tensor& other) const;
  Tensor div(const Scalar& other) const;
  Tensor& div_(const Scalar& other) const;
  Tensor div(const Tensor& other, optional<std::string_view> rounding_mode) const;
  Tensor& div_(const Tensor& other, optional<std::string_view> rounding_mode) const;
  Tensor div(const Scalar& other, optional<std::string_view> rounding_mode) const;
  Tensor& div_(const Scalar& other, optional<std::string_view> rounding_mode) const;
  Tensor floor_divide(const Tensor& other) const;
  Tensor& floor_divide_(const Tensor& other) const;
  Tensor floor_divide(const Scalar& other) const;
  Tensor& floor_divide_(const Scalar& other) const;
  Tensor remainder(const Tensor& other) const;
  Tensor& remainder_(const Tensor& other) const;
  Tensor remainder(const Scalar& other) const;
  Tensor& remainder_(const Scalar& other) const;
  Tensor fmod(const Tensor& other) const;
  Tensor& fmod_(const Tensor& other) const;
  Tensor fmod(const Scalar& other) const;
  Tensor& fmod_(const Scalar& other) const;
  Tensor pow(const Tensor& other) const;
  Tensor& pow_(const Tensor& other) const;
  Tensor pow(const Scalar& other) const;
  Tensor& pow_(const Scalar& other) const;
  Tensor atan2(const Tensor& other) const;
  Tensor& atan2_(const Tensor& other) const;
  Tensor maximum(const Tensor& other) const;
  Tensor minimum(const Tensor& other) const;
  Tensor bitwise_and(const Tensor& other) const;
  Tensor& bitwise_and_(const Tensor& other) const;
  Tensor bitwise_and(const Scalar& other) const;
  Tensor& bitwise_and_(const Scalar& other) const;
  Tensor bitwise_or(const Tensor& other) const;
  Tensor& bitwise_or_(const Tensor& other) const;
  Tensor bitwise_or(const Scalar& other) const;
  Tensor& bitwise_or_(const Scalar& other) const;
  Tensor bitwise_xor(const Tensor& other) const;
  Tensor& bitwise_xor_(const Tensor& other) const;
  Tensor bitwise_xor(const Scalar& other) const;
  Tensor& bitwise_xor_(const Scalar& other) const;
  Tensor max(const Tensor& other) const { return maximum(other); }
  Tensor min(const Tensor& other) const { return minimum(other); }
  Tensor& operator+=(const Tensor& other);
  Tensor& operator+=(const Scalar& other);
  Tensor& operator-=(const Tensor& other);
  Tensor& operator-=(const Scalar& other);
  Tensor& operator*=(const Tensor& other);
  Tensor& operator*=(const Scalar& other);
  Tensor& operator/=(const Tensor& other);
  Tensor& operator/=(const Scalar& other);
  Tensor& operator&=(const Tensor& other);
  Tensor& operator&=(const Scalar& other);
  Tensor& operator|=(const Tensor& other);
  Tensor& operator|=(const Scalar& other);
  Tensor& operator^=(const Tensor& other);
  Tensor& operator^=(const Scalar& other);

  // Compare: <wick/ops/compare.h>.
  Tensor eq(const Tensor& other) const;
  Tensor& eq_(const Tensor& other) const;
  Tensor eq(const Scalar& other) const;
  Tensor& eq_(const Scalar& other) const;
  Tensor ne(const Tensor& other) const;
  Tensor& ne_(const Tensor& other) const;
  Tensor ne(const Scalar& other) const;
  Tensor& ne_(const Scalar& other) const;
  Tensor lt(const Tensor& other) const;
  Tensor& lt_(const Tensor& other) const;
  Tensor lt(const Scalar& other) const;
  Tensor& lt_(const Scalar& other) const;
  Tensor le(const Tensor& other) const;
  Tensor& le_(const Tensor& other) const;
  Tensor le(const Scalar& other) const;
  Tensor& le_(const Scalar& other) const;
  Tensor gt(const Tensor& other) const;
  Tensor& gt_(const Tensor& other) const;
  Tensor gt(const Scalar& other) const;
  Tensor& gt_(const Scalar& other) const;
  Tensor ge(const Tensor& other) const;
  Tensor& ge_(const Tensor& other) const;
  Tensor ge(const Scalar& other) const;
  Tensor& ge_(const Scalar& other) const;
  Tensor logical_and(const Tensor& other) const;
  Tensor& logical_and_(const Tensor& other) const;
  Tensor logical_or(const Tensor& other) const;
  Tensor& logical_or_(const Tensor& other) const;
  Tensor logical_xor(const Tensor& other) const;
  Tensor& logical_xor_(const Tensor& other) const;
  Tensor isclose(const Tensor& other, double rtol = 1e-5, double atol = 1e-8, bool equal_nan = false) const;
  bool allclose(const Tensor& other, double rtol = 1e-5, double atol = 1e-8, bool equal_nan = false) const;
  bool equal(const Tensor& other) const;

  // Ternary: <wick/ops/ternary.h>.
  Tensor where(const Tensor& condition, const Tensor& other) const;
  Tensor where(const Tensor& condition, const Scalar& other) const;
  Tensor clamp(const optional<Scalar>& min, const optional<Scalar>& max = nullopt) const;
  Tensor& clamp_(const optional<Scalar>& min, const optional<Scalar>& max = nullopt) const;
  Tensor clamp(const optional<Tensor>& min = nullopt, const optional<Tensor>& max = nullopt) const;
  Tensor& clamp_(const optional<Tensor>& min = nullopt, const optional<Tensor>& max = nullopt) const;
  Tensor clamp_min(const Tensor& other) const;
  Tensor& clamp_min_(const Tensor& other) const;
  Tensor clamp_min(const Scalar& other) const;
  Tensor& clamp_min_(const Scalar& other) const;
  Tensor clamp_max(const Tensor& other) const;
  Tensor& clamp_max_(const Tensor& other) const;
  Tensor clamp_max(const Scalar& other) const;
  Tensor& clamp_max_(const Scalar& other) const;
  Tensor lerp(const Tensor& end, const Tensor& weight) const;
  Tensor& lerp_(const Tensor& end, const Tensor& weight) const;
  Tensor lerp(const Tensor& end, const Scalar& weight) const;
  Tensor& lerp_(const Tensor& end, const Scalar& weight) const;
  Tensor addcmul(const Tensor& tensor1, const Tensor& tensor2, const Scalar& value = 1) const;
  Tensor& addcmul_(const Tensor& tensor1, const Tensor& tensor2, const Scalar& value = 1) const;
  Tensor addcdiv(const Tensor& tensor1, const Tensor& tensor2, const Scalar& value = 1) const;
  Tensor& addcdiv_(const Tensor& tensor1, const Tensor& tensor2, const Scalar& value = 1) const;

  // Reduce: <wick/ops/reduce.h>.
  Tensor sum(optional<ScalarType> dtype = nullopt) const;
  Tensor sum(IntArrayRef dims, bool keepdim = false, optional<ScalarType> dtype = nullopt) const;
  template <detail::MaybeDims Dimensions>
  Tensor sum(const Dimensions& dims, bool keepdim = false, optional<ScalarType> dtype = nullopt) const {
    return sum(IntArrayRef(OptionalIntArrayRef(dims)), keepdim, dtype);
  }
  /// Undoes broadcasting: sums until the result has `sizes`.
  Tensor sum_to_size(IntArrayRef sizes) const;
  Tensor mean(optional<ScalarType> dtype = nullopt) const;
  Tensor mean(IntArrayRef dims, bool keepdim = false, optional<ScalarType> dtype = nullopt) const;
  template <detail::MaybeDims Dimensions>
  Tensor mean(const Dimensions& dims, bool keepdim = false, optional<ScalarType> dtype = nullopt) const {
    return mean(IntArrayRef(OptionalIntArrayRef(dims)), keepdim, dtype);
  }
  Tensor amax(IntArrayRef dims = {}, bool keepdim = false) const;
  Tensor amin(IntArrayRef dims = {}, bool keepdim = false) const;
  Tensor max() const;
  Tensor min() const;
  std::tuple<Tensor, Tensor> max(int64_t dim, bool keepdim = false) const;
  std::tuple<Tensor, Tensor> min(int64_t dim, bool keepdim = false) const;
  Tensor argmax(optional<int64_t> dim = nullopt, bool keepdim = false) const;
  Tensor argmin(optional<int64_t> dim = nullopt, bool keepdim = false) const;
  Tensor all() const;
  Tensor all(int64_t dim, bool keepdim = false) const;
  Tensor all(IntArrayRef dims, bool keepdim = false) const;
  Tensor any() const;
  Tensor any(int64_t dim, bool keepdim = false) const;
  Tensor any(IntArrayRef dims, bool keepdim = false) const;

  // Statistics: <wick/ops/statistics.h>.
  Tensor var(OptionalIntArrayRef dims = nullopt, const optional<Scalar>& correction = nullopt,
             bool keepdim = false) const;
  Tensor var(OptionalIntArrayRef dims, bool unbiased, bool keepdim = false) const;
  template <std::same_as<bool> Bool>
  Tensor var(Bool unbiased) const {
    return var(nullopt, unbiased);
  }
  Tensor std(OptionalIntArrayRef dims = nullopt, const optional<Scalar>& correction = nullopt,
             bool keepdim = false) const;
  Tensor std(OptionalIntArrayRef dims, bool unbiased, bool keepdim = false) const;
  template <std::same_as<bool> Bool>
  Tensor std(Bool unbiased) const {
    return std(nullopt, unbiased);
  }
  Tensor norm(const Scalar& p = 2) const;
  Tensor norm(const optional<Scalar>& p, ScalarType dtype) const;
  Tensor norm(const optional<Scalar>& p, IntArrayRef dims, bool keepdim = false,
              optional<ScalarType> dtype = nullopt) const;
  Tensor logsumexp(IntArrayRef dims, bool keepdim = false) const;
  Tensor count_nonzero(OptionalIntArrayRef dims = nullopt) const;

  // Scan: <wick/ops/scan.h>.
  Tensor cumsum(int64_t dim, optional<ScalarType> dtype = nullopt) const;
  Tensor& cumsum_(int64_t dim, optional<ScalarType> dtype = nullopt) const;
  Tensor cumprod(int64_t dim, optional<ScalarType> dtype = nullopt) const;
  Tensor& cumprod_(int64_t dim, optional<ScalarType> dtype = nullopt) const;
  Tensor prod(optional<ScalarType> dtype = nullopt) const;
  Tensor prod(int64_t dim, bool keepdim = false, optional<ScalarType> dtype = nullopt) const;

  // Sort: <wick/ops/sort.h>.
  std::tuple<Tensor, Tensor> sort(int64_t dim = -1, bool descending = false) const;
  std::tuple<Tensor, Tensor> sort(optional<bool> stable, int64_t dim = -1, bool descending = false) const;
  Tensor argsort(int64_t dim = -1, bool descending = false) const;
  template <std::same_as<bool> Bool>
  Tensor argsort(Bool /*stable*/, int64_t dim = -1, bool descending = false) const {
    return argsort(dim, descending);
  }
  std::tuple<Tensor, Tensor> topk(int64_t k, int64_t dim = -1, bool largest = true, bool sorted = true) const;

  // Matrix: <wick/ops/matrix.h>.
  Tensor matmul(const Tensor& other) const;
  Tensor mm(const Tensor& other) const;
  Tensor bmm(const Tensor& other) const;
  Tensor mv(const Tensor& vector) const;
  Tensor dot(const Tensor& other) const;
  Tensor addmm(const Tensor& a, const Tensor& b, const Scalar& beta = 1, const Scalar& alpha = 1) const;
  Tensor& addmm_(const Tensor& a, const Tensor& b, const Scalar& beta = 1, const Scalar& alpha = 1) const;
  Tensor baddbmm(const Tensor& a, const Tensor& b, const Scalar& beta = 1, const Scalar& alpha = 1) const;
  Tensor& baddbmm_(const Tensor& a, const Tensor& b, const Scalar& beta = 1, const Scalar& alpha = 1) const;
  Tensor outer(const Tensor& other) const;

  // Activation: <wick/ops/activation.h> and <wick/ops/softmax.h>.
  Tensor relu() const;
  Tensor& relu_() const;
  Tensor softmax(int64_t dim, optional<ScalarType> dtype = nullopt) const;
  Tensor log_softmax(int64_t dim, optional<ScalarType> dtype = nullopt) const;

  /// An address that all handles to this tensor share, such as an optimizer keeps its state under.
  detail::TensorImpl* unsafeGetTensorImpl() const { return impl_.get(); }

  /// For the library's own use.
  detail::TensorImpl& impl() const {
    if (!defined()) throw_undefined();
    return *impl_;
  }
  const detail::Ref<detail::TensorImpl>& impl_ref() const { return impl_; }

 private:
  size_t position_of(int64_t dim, const char* op) const {
    const int64_t rank = this->dim();
    if (dim < -rank || dim >= rank) throw_bad_dim(dim, op);
    return static_cast<size_t>(dim < 0 ? dim + rank : dim);
  }
  Tensor reinterpreted(ScalarType dtype) const;
  void check_accessor(size_t rank) const;
  unsigned add_hook(std::function<Tensor(const Tensor&)> hook) const;
  [[noreturn]] static void throw_undefined();
  [[noreturn]] void throw_bad_dim(int64_t dim, const char* op) const;
  [[noreturn]] void throw_wrong_type(ScalarType wanted) const;

  detail::Ref<detail::TensorImpl> impl_;
};

/// Prints the elements, then the device, dtype and sizes.
WICK_API std::ostream& operator<<(std::ostream& out, const Tensor& tensor);
/// The same on standard output.
WICK_API void print(const Tensor& tensor);

inline int64_t numel(const Tensor& tensor) { return tensor.numel(); }
inline int64_t size(const Tensor& tensor, int64_t dim) { return tensor.size(dim); }
inline int64_t stride(const Tensor& tensor, int64_t dim) { return tensor.stride(dim); }
inline bool is_floating_point(const Tensor& tensor) { return tensor.is_floating_point(); }

}  // namespace wick
