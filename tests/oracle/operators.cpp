// Each subject of tests/oracle/record that is an operator, with the C++ types of its arguments.

#include "tests/ops/harness/forms.h"
#include "tests/oracle/bindings.h"

namespace wick::test {
namespace {

using T = Tensor;
using S = Scalar;
using I = int64_t;
using B = bool;
using R = double;
using Ints = std::vector<int64_t>;
using Text = std::string;
template <class Held>
using Maybe = optional<Held>;

/// Binds every form of an operator that takes arguments of these types.
template <class... Types>
class Signature {
 public:
  explicit Signature(Bindings& bindings) : bindings_(bindings) {}

  /// `overload` is ATen's name for this signature, such as ".Scalar".
  template <class Function, class Method, class InPlaceFunction, class InPlaceMethod, class Out>
  Signature& operator()(const Forms<Function, Method, InPlaceFunction, InPlaceMethod, Out>& forms,
                        const char* overload = "") {
    const std::string subject = std::string(forms.name) + overload;
    add(subject, Case::Form::Fresh, caller<Function, Types...>());
    add(subject, Case::Form::Fresh, caller<Method, Types...>());
    add(subject, Case::Form::InPlace, caller<InPlaceFunction, Types...>());
    add(subject, Case::Form::InPlace, caller<InPlaceMethod, Types...>());
    add(subject, Case::Form::Out, caller<Out, Tensor, Types...>());
    if constexpr (requires(Types... all) { std::get<1>(Function{}(all...)); })
      add(subject, Case::Form::Out, caller<Out, Tensor, Tensor, Types...>());
    return *this;
  }

 private:
  using Caller = Tensors (*)(Argument&, Device);

  template <class F, class... All, size_t... Positions>
  static Tensors call(Argument& arguments, std::index_sequence<Positions...> /*positions*/) {
    return flattened(F{}(as<All>(arguments.items.at(Positions))...));
  }

  template <class F, class... All>
  static constexpr Caller caller() {
    if constexpr (std::is_invocable_v<F, All...>) {
      return [](Argument& arguments, Device /*device*/) {
        return call<F, All...>(arguments, std::index_sequence_for<All...>());
      };
    } else {
      return nullptr;
    }
  }

  void add(const std::string& subject, Case::Form form, Caller caller) {
    if (caller != nullptr) bindings_.emplace(std::pair(subject, form), caller);
  }

  Bindings& bindings_;
};

/// Binds a factory, whose last argument is a dtype or none.
template <class... Types, class Function>
void bind_factory(Bindings& bindings, const char* subject, Function function) {
  bindings.emplace(std::pair(subject, Case::Form::Fresh), [function](Argument& arguments, Device device) {
    const TensorOptions options = TensorOptions(device).dtype(as<Maybe<ScalarType>>(arguments.items.back()));
    return [&]<size_t... Positions>(std::index_sequence<Positions...> /*positions*/) {
      return flattened(function(as<Types>(arguments.items[Positions])..., options));
    }(std::index_sequence_for<Types...>());
  });
}

// clang-format off
void bind_pointwise(Bindings& into) {
  Signature<T>{into}
      (FORMS(abs))(FORMS(neg))(FORMS(sign))(FORMS(reciprocal))(FORMS(square))(FORMS(sqrt))(FORMS(rsqrt))(FORMS(exp))
      (FORMS(exp2))(FORMS(expm1))(FORMS(log))(FORMS(log2))(FORMS(log10))(FORMS(log1p))(FORMS(sin))(FORMS(cos))
      (FORMS(tan))(FORMS(asin))(FORMS(acos))(FORMS(atan))(FORMS(sinh))(FORMS(cosh))(FORMS(tanh))(FORMS(erf))
      (FORMS(sigmoid))(FORMS(floor))(FORMS(ceil))(FORMS(round))(FORMS(trunc))(FORMS(isnan))(FORMS(isinf))
      (FORMS(isfinite))(FORMS(nan_to_num))(FORMS(logical_not))(FORMS(bitwise_not))(FORMS(relu))(FORMS(relu6))
      (FORMS(silu))(FORMS(hardsigmoid))(FORMS(hardswish))(FORMS(log_sigmoid));
  Signature<T, T>{into}
      (FORMS(mul), ".Tensor")(FORMS(div), ".Tensor")(FORMS(floor_divide))(FORMS(remainder), ".Tensor")
      (FORMS(fmod), ".Tensor")(FORMS(pow), ".Tensor_Tensor")(FORMS(atan2))(FORMS(maximum))(FORMS(minimum))
      (FORMS(eq), ".Tensor")(FORMS(ne), ".Tensor")(FORMS(lt), ".Tensor")(FORMS(le), ".Tensor")(FORMS(gt), ".Tensor")
      (FORMS(ge), ".Tensor")(FORMS(logical_and))(FORMS(logical_or))(FORMS(logical_xor))(FORMS(clamp_min), ".Tensor")
      (FORMS(clamp_max), ".Tensor")(FORMS(isclose))(FORMS(equal))(FORMS(allclose))(FORMS(bitwise_and), ".Tensor")
      (FORMS(bitwise_or), ".Tensor")(FORMS(bitwise_xor), ".Tensor");
  Signature<T, S>{into}
      (FORMS(mul), ".Scalar")(FORMS(div), ".Scalar")(FORMS(floor_divide), ".Scalar")(FORMS(remainder), ".Scalar")
      (FORMS(fmod), ".Scalar")(FORMS(pow), ".Tensor_Scalar")(FORMS(eq), ".Scalar")(FORMS(ne), ".Scalar")
      (FORMS(lt), ".Scalar")(FORMS(le), ".Scalar")(FORMS(gt), ".Scalar")(FORMS(ge), ".Scalar")(FORMS(clamp_min))
      (FORMS(clamp_max))(FORMS(leaky_relu));
  Signature<S, T>{into}(FORMS(pow), ".Scalar");
  Signature<T, T, S>{into}(FORMS(add), ".Tensor")(FORMS(sub), ".Tensor")(FORMS(lerp), ".Scalar");
  Signature<T, S, S>{into}(FORMS(add), ".Scalar")(FORMS(sub), ".Scalar")(FORMS(softplus))(FORMS(hardtanh));
  Signature<T, T, Maybe<Text>>{into}(FORMS(div), ".Tensor_mode");
  Signature<T, Text>{into}(FORMS(gelu));
  Signature<T, S, S, S>{into}(FORMS(elu));
  Signature<T, I>{into}(FORMS(softmax), ".int")(FORMS(log_softmax), ".int");
  Signature<T, T, T>{into}(Forms("where", FUNCTION(where), Lacking(), Lacking(), Lacking(), FUNCTION(where_out)), ".self")
      (FORMS(lerp), ".Tensor");
  Signature<T, Maybe<S>, Maybe<S>>{into}(FORMS(clamp));
  Signature<T, Maybe<T>, Maybe<T>>{into}(FORMS(clamp), ".Tensor");
  Signature<T, T, T, S>{into}(FORMS(addcmul))(FORMS(addcdiv));

  Signature<T, T, I>{into}(FORMS(mse_loss))(FORMS(l1_loss));
  Signature<T, T, I, R>{into}(FORMS(huber_loss))(FORMS(smooth_l1_loss));
  Signature<T, T, I, B>{into}(FORMS(kl_div));
  Signature<T, T, Maybe<T>, I>{into}(FORMS(binary_cross_entropy));
  Signature<T, T, Maybe<T>, Maybe<T>, I>{into}(FORMS(binary_cross_entropy_with_logits));
  Signature<T, T, Maybe<T>, I, I>{into}(FORMS(nll_loss), "_nd");
  Signature<T, T, Maybe<T>, I, I, R>{into}(FORMS(cross_entropy_loss));
}

void bind_making(Bindings& into) {
  bind_factory<Ints>(into, "zeros", FUNCTION(zeros));
  bind_factory<Ints>(into, "ones", FUNCTION(ones));
  bind_factory<Ints>(into, "empty", FUNCTION(empty));
  bind_factory<Ints>(into, "rand", FUNCTION(wick::rand));
  bind_factory<Ints>(into, "randn", FUNCTION(randn));
  bind_factory<Ints, S>(into, "full", FUNCTION(full));
  bind_factory<I, I>(into, "eye", FUNCTION(eye));
  bind_factory<S, S, S>(into, "arange", FUNCTION(arange));
  bind_factory<S, S, I>(into, "linspace", FUNCTION(linspace));
  bind_factory<I, I, Ints>(into, "randint", FUNCTION(randint));
  bind_factory<I>(into, "randperm", FUNCTION(randperm));
  Signature<T>{into}(FORMS(zeros_like))(FORMS(ones_like))(FORMS(empty_like))(FORMS(rand_like))(FORMS(randn_like))
      (FORMS(clone))(FORMS(contiguous))(FORMS(bernoulli));
  Signature<T, S>{into}(FORMS(full_like))(FORMS(fill), ".Scalar");
  Signature<T, ScalarType>{into}(FORMS(to), ".dtype");
  Signature<T, T>{into}(FORMS(type_as))(FORMS(normal), ".Tensor_Tensor")
      (Forms("copy", [](const T& x, const T& y) { return T(x.clone().copy_(y)); }, Lacking(), METHOD(copy_)));
  Signature<T, I, B>{into}(FORMS(multinomial));
  Signature<T, R, B>{into}(FORMS(dropout));
}

void bind_views_and_copies(Bindings& into) {
  Signature<T>{into}(FORMS(detach))(FORMS(squeeze))(FORMS(t));
  Signature<T, T>{into}(FORMS(expand_as))(FORMS(view_as));
  Signature<T, Ints>{into}(FORMS(view))(FORMS(reshape))(FORMS(squeeze), ".dims")(FORMS(flip))(FORMS(permute))
      (FORMS(expand))(FORMS(broadcast_to))(FORMS(repeat));
  Signature<T, I>{into}(FORMS(squeeze), ".dim")(FORMS(unsqueeze))(FORMS(unbind), ".int")(FORMS(tril))(FORMS(triu))
      (FORMS(diag));
  Signature<T, I, I>{into}(FORMS(flatten), ".using_ints")(FORMS(transpose), ".int")(FORMS(movedim), ".int")
      (FORMS(select), ".int")(FORMS(split), ".Tensor")(FORMS(chunk));
  Signature<T, I, I, I>{into}(FORMS(narrow))(FORMS(diagonal))(FORMS(unfold));
  Signature<T, I, Ints>{into}(FORMS(unflatten), ".int");
  Signature<T, I, Maybe<I>, Maybe<I>, I>{into}(FORMS(slice), ".Tensor");
  Signature<T, Ints, Ints, I>{into}(FORMS(as_strided));
  Signature<T, Ints, I>{into}(FORMS(split_with_sizes));
  Signature<Tensors, I>{into}(FORMS(cat))(FORMS(stack));
  Signature<T, I, Maybe<I>>{into}(FORMS(repeat_interleave), ".self_int");
  Signature<T, T, I>{into}(FORMS(repeat_interleave), ".self_Tensor");
  Signature<T, Ints, Ints>{into}(FORMS(roll));
  Signature<Tensors, Text>{into}(FORMS(meshgrid), ".indexing");
  Signature<T, Ints, S>{into}(FORMS(constant_pad_nd));
  Signature<T, Ints, Text>{into}(FORMS(pad));
}

void bind_indexing(Bindings& into) {
  using Subscript = std::vector<indexing::TensorIndex>;
  Signature<T>{into}(FORMS(nonzero))(FORMS(where));
  Signature<T, I>{into}(FORMS(one_hot));
  Signature<T, I, T>{into}(FORMS(index_select))(FORMS(gather));
  Signature<T, I, T, T>{into}(FORMS(index_copy))(FORMS(scatter_add))(FORMS(scatter), ".src");
  Signature<T, I, T, S>{into}(FORMS(scatter), ".value");
  Signature<T, I, T, T, S>{into}(FORMS(index_add));
  Signature<T, I, T, T, Text>{into}(FORMS(scatter), ".reduce");
  Signature<T, T>{into}(FORMS(masked_select));
  Signature<T, T, S>{into}(FORMS(masked_fill), ".Scalar");
  Signature<T, T, T>{into}(FORMS(masked_fill), ".Tensor");
  Signature<T, Maybe<T>, I>{into}(FORMS(bincount));
  Signature<T, T, I, B>{into}(FORMS(embedding));
  Signature<T, T, B, B>{into}(FORMS(searchsorted), ".Tensor");
  Signature<T, List<Maybe<T>>>{into}(FORMS(index), ".Tensor");
  Signature<T, List<Maybe<T>>, T, B>{into}(FORMS(index_put));
  Signature<T, Subscript>{into}(Forms("subscript", METHOD(index)));
  into.emplace(std::pair("assign", Case::Form::Fresh), [](Argument& arguments, Device /*device*/) {
    const T x = arguments.items[0].tensor.clone();
    const auto subscript = as<Subscript>(arguments.items[1]);
    const Argument& values = arguments.items[2];
    return flattened(values.tensor.defined() ? x.index_put_(subscript, values.tensor) : x.index_put_(subscript, values.number));
  });
}

void bind_reductions(Bindings& into) {
  Signature<T>{into}(FORMS(sum))(FORMS(mean))(FORMS(prod))(FORMS(max))(FORMS(min))(FORMS(all))(FORMS(any));
  Signature<T, Ints, B, Maybe<ScalarType>>{into}(FORMS(sum), ".dim_IntList")(FORMS(mean), ".dim");
  Signature<T, Ints, B>{into}(FORMS(amax))(FORMS(amin))(FORMS(all), ".dims")(FORMS(any), ".dims")(FORMS(logsumexp));
  Signature<T, Ints>{into}(FORMS(count_nonzero), ".dim_IntList");
  Signature<T, I, B>{into}(FORMS(max), ".dim")(FORMS(min), ".dim")(FORMS(argmax))(FORMS(argmin))(FORMS(any), ".dim")
      (FORMS(all), ".dim")(FORMS(prod), ".dim_int");
  Signature<T, I, Maybe<ScalarType>>{into}(FORMS(cumsum))(FORMS(cumprod));
  Signature<T, Ints, B, B>{into}(FORMS(var), ".dim")(FORMS(std), ".dim");
  Signature<T, Ints, Maybe<S>, B>{into}(FORMS(var), ".correction")(FORMS(std), ".correction")
      (FORMS(var_mean), ".correction");
  Signature<T, B, I, B>{into}(FORMS(sort), ".stable")(FORMS(argsort), ".stable");
  Signature<T, I, I, B>{into}(FORMS(topk));
  Signature<T, Maybe<S>, Ints, B>{into}(FORMS(norm), ".ScalarOpt_dim");
  Signature<T, T, I, R>{into}(FORMS(cosine_similarity));
}

void bind_products(Bindings& into) {
  Signature<T, T>{into}(FORMS(mm))(FORMS(bmm))(FORMS(mv))(FORMS(dot))(FORMS(matmul))(FORMS(outer));
  Signature<T, T, T, S, S>{into}(FORMS(addmm))(FORMS(baddbmm));
  Signature<T, T, Maybe<T>>{into}(FORMS(linear));
  Signature<Text, Tensors>{into}(FORMS(einsum));
  Signature<T, T, Maybe<T>, Ints, Ints, Ints, I>{into}(FORMS(conv1d))(FORMS(conv2d));
  Signature<T, T, Maybe<T>, Ints, Text, Ints, I>{into}(FORMS(conv1d), ".padding")(FORMS(conv2d), ".padding");
  Signature<T, T, Maybe<T>, Ints, Ints, Ints, I, Ints>{into}(FORMS(conv_transpose2d), ".input");
  Signature<T, Ints, Ints, Ints, Ints, B>{into}(FORMS(max_pool1d))(FORMS(max_pool2d));
  Signature<T, Ints, Ints, Ints, B, B, Maybe<I>>{into}(FORMS(avg_pool2d));
  Signature<T, Ints>{into}(FORMS(adaptive_avg_pool2d));
  Signature<T, Maybe<T>, Maybe<T>, Maybe<T>, Maybe<T>, B, R, R, B>{into}(FORMS(batch_norm));
  Signature<T, Ints, Maybe<T>, Maybe<T>, R>{into}(FORMS(layer_norm));
  Signature<T, Ints, Maybe<T>, R>{into}(FORMS(rms_norm));
  Signature<T, I, Maybe<T>, Maybe<T>, R>{into}(FORMS(group_norm));
  Signature<T, T, T, Maybe<T>, R, B, Maybe<R>, B>{into}(FORMS(scaled_dot_product_attention));
}
// clang-format on

}  // namespace

void bind_operators(Bindings& bindings) {
  bind_pointwise(bindings);
  bind_making(bindings);
  bind_views_and_copies(bindings);
  bind_indexing(bindings);
  bind_reductions(bindings);
  bind_products(bindings);
}

}  // namespace wick::test
