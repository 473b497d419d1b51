// The subjects of tests/oracle/record/layers.py.

#include "tests/oracle/binding.h"

namespace wick::test {
namespace {

namespace F = nn::functional;
using LstmState = optional<std::tuple<T, T>>;

void bind_common_layers(LayerCalls& to) {
  bind_plain<nn::Identity>(to, "Identity");
  bind_plain<nn::Flatten>(to, "Flatten");
  bind_plain<nn::ReLU>(to, "ReLU");
  bind_plain<nn::SiLU>(to, "SiLU");
  bind_plain<nn::Sigmoid>(to, "Sigmoid");
  bind_plain<nn::Tanh>(to, "Tanh");
  bind_layer<nn::Softmax, T>(to, "Softmax", nn::SoftmaxOptions(0), OPTION(dim));
  bind_layer<nn::LogSoftmax, T>(to, "LogSoftmax", nn::LogSoftmaxOptions(0), OPTION(dim));
  bind_layer<nn::Dropout, T>(to, "Dropout", nn::DropoutOptions(), OPTION(p));
  bind_layer<nn::Dropout2d, T>(to, "Dropout2d", nn::Dropout2dOptions(), OPTION(p));
  bind_layer<nn::LeakyReLU, T>(to, "LeakyReLU", nn::LeakyReLUOptions(), OPTION(negative_slope));
  bind_layer<nn::GELU, T>(to, "GELU", nn::GELUOptions(), OPTION(approximate));
  bind_layer<nn::Linear, T>(to, "Linear", nn::LinearOptions(0, 0), OPTION(in_features), OPTION(out_features),
                            OPTION(bias));
  bind_layer<nn::AdaptiveAvgPool2d, T>(to, "AdaptiveAvgPool2d", nn::AdaptiveAvgPool2dOptions(1), OPTION(output_size));
  bind_layer<nn::MaxPool2d, T>(to, "MaxPool2d", nn::MaxPool2dOptions(1), OPTION(kernel_size), OPTION(stride),
                               OPTION(padding), OPTION(dilation), OPTION(ceil_mode));
  bind_layer<nn::AvgPool2d, T>(to, "AvgPool2d", nn::AvgPool2dOptions(1), OPTION(kernel_size), OPTION(stride),
                               OPTION(padding), OPTION(ceil_mode), OPTION(count_include_pad));
  bind_layer<nn::Conv1d, T>(to, "Conv1d", nn::Conv1dOptions(0, 0, 1), OPTION(in_channels), OPTION(out_channels),
                            OPTION(groups), OPTION(kernel_size), OPTION(stride), OPTION(padding), OPTION(dilation),
                            OPTION(bias), OPTION(padding_mode));
  bind_layer<nn::Conv2d, T>(to, "Conv2d", nn::Conv2dOptions(0, 0, 1), OPTION(in_channels), OPTION(out_channels),
                            OPTION(groups), OPTION(kernel_size), OPTION(stride), OPTION(padding), OPTION(dilation),
                            OPTION(bias), OPTION(padding_mode));
  bind_layer<nn::ConvTranspose2d, T>(to, "ConvTranspose2d", nn::ConvTranspose2dOptions(0, 0, 1), OPTION(in_channels),
                                     OPTION(out_channels), OPTION(groups), OPTION(kernel_size), OPTION(stride),
                                     OPTION(padding), OPTION(dilation), OPTION(bias), OPTION(output_padding));
  bind_layer<nn::BatchNorm1d, T>(to, "BatchNorm1d", nn::BatchNorm1dOptions(0), OPTION(num_features), OPTION(eps),
                                 OPTION(momentum), OPTION(affine), OPTION(track_running_stats));
  bind_layer<nn::BatchNorm2d, T>(to, "BatchNorm2d", nn::BatchNorm2dOptions(0), OPTION(num_features), OPTION(eps),
                                 OPTION(momentum), OPTION(affine), OPTION(track_running_stats));
  bind_layer<nn::RMSNorm, T>(to, "RMSNorm", nn::RMSNormOptions({0}), OPTION(normalized_shape), OPTION(eps),
                             OPTION(elementwise_affine));
  bind_layer<nn::LayerNorm, T>(to, "LayerNorm", nn::LayerNormOptions({0}), OPTION(normalized_shape), OPTION(eps),
                               OPTION(elementwise_affine), OPTION(bias));
  bind_layer<nn::GroupNorm, T>(to, "GroupNorm", nn::GroupNormOptions(0, 0), OPTION(num_groups), OPTION(num_channels),
                               OPTION(eps), OPTION(affine));
  bind_layer<nn::Embedding, T>(to, "Embedding", nn::EmbeddingOptions(0, 0), OPTION(num_embeddings),
                               OPTION(embedding_dim), OPTION(padding_idx), OPTION(max_norm), OPTION(norm_type),
                               OPTION(scale_grad_by_freq));
  bind_layer<nn::Upsample, T>(to, "Upsample", nn::UpsampleOptions(), OPTION(size), OPTION(scale_factor), OPTION(mode),
                              OPTION(align_corners));
}

nn::TransformerEncoderLayerOptions encoder_layer(Given given) {
  return with(nn::TransformerEncoderLayerOptions(0, 0), given, OPTION(d_model), OPTION(nhead), OPTION(dim_feedforward),
              OPTION(dropout), OPTION(layer_norm_eps), OPTION(activation), OPTION(batch_first), OPTION(norm_first),
              OPTION(bias));
}

void bind_sequence_layers(LayerCalls& to) {
  bind_layer<nn::MultiheadAttention, T, T, T, T, bool, T, bool>(
      to, "MultiheadAttention", nn::MultiheadAttentionOptions(0, 0), OPTION(embed_dim), OPTION(num_heads), OPTION(kdim),
      OPTION(vdim), OPTION(bias), OPTION(add_bias_kv), OPTION(add_zero_attn), OPTION(batch_first));
  bind_module<T, T, T>(to, "TransformerEncoderLayer",
                       [](Given given) { return nn::TransformerEncoderLayer(encoder_layer(given)); });
  bind_module<T, T, T>(to, "TransformerEncoder", [](Given given) {
    nn::TransformerEncoderOptions options(encoder_layer(given), as<int64_t>(given["num_layers"]));
    if (as<bool>(given["norm"]))
      options.norm(nn::AnyModule(nn::LayerNorm(nn::LayerNormOptions({4}).eps(as<double>(given["layer_norm_eps"])))));
    return nn::TransformerEncoder(options);
  });
  bind_layer<nn::GRU, T, T>(to, "GRU", nn::GRUOptions(0, 0), OPTION(input_size), OPTION(hidden_size),
                            OPTION(num_layers), OPTION(bias), OPTION(batch_first), OPTION(bidirectional));
  bind_layer<nn::LSTM, T, LstmState>(to, "LSTM", nn::LSTMOptions(0, 0), OPTION(input_size), OPTION(hidden_size),
                                     OPTION(num_layers), OPTION(bias), OPTION(batch_first), OPTION(bidirectional),
                                     OPTION(proj_size));
  bind_layer<nn::LSTMCell, T, LstmState>(to, "LSTMCell", nn::LSTMCellOptions(0, 0), OPTION(input_size),
                                         OPTION(hidden_size), OPTION(bias));
}

void bind_losses(LayerCalls& to) {
  bind_layer<nn::MSELoss, T, T>(to, "MSELoss", nn::MSELossOptions(), OPTION(reduction));
  bind_layer<nn::L1Loss, T, T>(to, "L1Loss", nn::L1LossOptions(), OPTION(reduction));
  bind_layer<nn::SmoothL1Loss, T, T>(to, "SmoothL1Loss", nn::SmoothL1LossOptions(), OPTION(reduction), OPTION(beta));
  bind_layer<nn::HuberLoss, T, T>(to, "HuberLoss", nn::HuberLossOptions(), OPTION(reduction), OPTION(delta));
  bind_layer<nn::KLDivLoss, T, T>(to, "KLDivLoss", nn::KLDivLossOptions(), OPTION(reduction), OPTION(log_target));
  bind_layer<nn::BCELoss, T, T>(to, "BCELoss", nn::BCELossOptions(), OPTION(reduction), OPTION(weight));
  bind_layer<nn::BCEWithLogitsLoss, T, T>(to, "BCEWithLogitsLoss", nn::BCEWithLogitsLossOptions(), OPTION(reduction),
                                          OPTION(weight), OPTION(pos_weight));
  bind_layer<nn::NLLLoss, T, T>(to, "NLLLoss", nn::NLLLossOptions(), OPTION(reduction), OPTION(weight),
                                OPTION(ignore_index));
  bind_layer<nn::CrossEntropyLoss, T, T>(to, "CrossEntropyLoss", nn::CrossEntropyLossOptions(), OPTION(reduction),
                                         OPTION(weight), OPTION(ignore_index), OPTION(label_smoothing));
}

template <class Options, class... Setters>
void bind_function(LayerCalls& to, const std::string& name, T (*function)(const T&, const Options&),
                   const Options& options, Setters... setters) {
  bind_call(to, "functional::" + name, [=](Argument& arguments, Device /*device*/) {
    return flattened(function(arguments.items[1].tensor, with(options, arguments.items[0], setters...)));
  });
}

void bind_functions(LayerCalls& to) {
  bind_function(to, "elu", F::elu, F::ELUFuncOptions(), OPTION(alpha));
  bind_function(to, "hardtanh", F::hardtanh, F::HardtanhFuncOptions(), OPTION(min_val), OPTION(max_val));
  bind_function(to, "softplus", F::softplus, F::SoftplusFuncOptions(), OPTION(beta), OPTION(threshold));
  bind_function(to, "normalize", F::normalize, F::NormalizeFuncOptions(), OPTION(p), OPTION(dim), OPTION(eps));
  bind_function(to, "pad", F::pad, F::PadFuncOptions({0}), OPTION(pad), OPTION(mode), OPTION(value));
  bind_function(to, "interpolate", F::interpolate, F::InterpolateFuncOptions(), OPTION(size), OPTION(scale_factor),
                OPTION(mode), OPTION(align_corners), OPTION(recompute_scale_factor), OPTION(antialias));
}

template <class Optimizer, class Options, class... Setters>
void bind_optimizer(LayerCalls& to, const std::string& name, Setters... setters) {
  bind_call(to, "optim::" + name, [=](Argument& arguments, Device /*device*/) {
    auto parameters = as<Tensors>(arguments.items[1]);
    for (Tensor& parameter : parameters) parameter = parameter.clone().requires_grad_();
    Optimizer optimizer(parameters, with(Options(1), arguments.items[0], OPTION(lr), OPTION(weight_decay), setters...));
    for (const Argument& step : arguments.items[2].items) {
      for (size_t i = 0; i < parameters.size(); ++i) parameters[i].mutable_grad() = step.items[i].tensor;
      optimizer.step();
    }
    return parameters;
  });
}

/// `make(optimizer, options)` gives the scheduler. The result is the rate and the momentum before each step.
template <class Make>
void bind_scheduler(LayerCalls& to, const std::string& name, Make make) {
  bind_call(to, "optim::" + name, [make](Argument& arguments, Device /*device*/) {
    optim::SGD optimizer({zeros(1)}, optim::SGDOptions(0.5).momentum(0.9));
    auto scheduler = make(optimizer, arguments.items[0]);
    const auto& options = dynamic_cast<const optim::SGDOptions&>(optimizer.param_groups()[0].options());
    std::vector<double> seen;
    for (const double metric : as<std::vector<double>>(arguments.items[1])) {
      seen.insert(seen.end(), {options.lr(), options.momentum()});
      if constexpr (requires { scheduler.step(metric); }) {
        scheduler.step(metric);
      } else {
        scheduler.step();
      }
    }
    return flattened(tensor(seen, kDouble).view({-1, 2}));
  });
}

void bind_optim(LayerCalls& to) {
  bind_optimizer<optim::SGD, optim::SGDOptions>(to, "SGD", OPTION(momentum), OPTION(dampening), OPTION(nesterov));
  bind_optimizer<optim::Adam, optim::AdamOptions>(to, "Adam", OPTION(betas), OPTION(eps), OPTION(amsgrad));
  bind_optimizer<optim::AdamW, optim::AdamWOptions>(to, "AdamW", OPTION(betas), OPTION(eps), OPTION(amsgrad));
  bind_optimizer<optim::RMSprop, optim::RMSpropOptions>(to, "RMSprop", OPTION(alpha), OPTION(eps), OPTION(momentum),
                                                        OPTION(centered));
  bind_optimizer<optim::Adagrad, optim::AdagradOptions>(to, "Adagrad", OPTION(lr_decay),
                                                        OPTION(initial_accumulator_value), OPTION(eps));

  bind_scheduler(to, "StepLR", [](optim::Optimizer& optimizer, Given given) {
    return optim::StepLR(optimizer, as<int>(given["step_size"]), as<double>(given["gamma"]));
  });
  bind_scheduler(to, "LinearLR", [](optim::Optimizer& optimizer, Given given) {
    return optim::LinearLR(optimizer, as<double>(given["start_factor"]), as<double>(given["end_factor"]),
                           as<int>(given["total_iters"]));
  });
  bind_scheduler(to, "CosineAnnealingLR", [](optim::Optimizer& optimizer, Given given) {
    return optim::CosineAnnealingLR(optimizer, as<int>(given["T_max"]), as<double>(given["eta_min"]));
  });
  bind_scheduler(to, "MultiStepLR", [](optim::Optimizer& optimizer, Given given) {
    return optim::MultiStepLR(optimizer, as<std::vector<int64_t>>(given["milestones"]), as<double>(given["gamma"]));
  });
  bind_scheduler(to, "ExponentialLR", [](optim::Optimizer& optimizer, Given given) {
    return optim::ExponentialLR(optimizer, as<double>(given["gamma"]));
  });
  bind_scheduler(to, "CosineAnnealingWarmRestarts", [](optim::Optimizer& optimizer, Given given) {
    return optim::CosineAnnealingWarmRestarts(optimizer, as<int>(given["T_0"]), as<int>(given["T_mult"]),
                                              as<double>(given["eta_min"]));
  });
  bind_scheduler(to, "SequentialLR", [](optim::Optimizer& optimizer, Given given) {
    return optim::SequentialLR(
        optimizer,
        {std::make_shared<optim::LinearLR>(optimizer),
         std::make_shared<optim::LambdaLR>(optimizer, [](int64_t step) { return 2.0 / static_cast<double>(step + 3); }),
         std::make_shared<optim::CosineAnnealingLR>(optimizer, 4)},
        as<std::vector<int64_t>>(given["milestones"]));
  });
  bind_call(to, "optim::LBFGS", [](Argument& arguments, Device /*device*/) {
    const Tensor x = arguments.items[1].tensor.clone().requires_grad_();
    optim::LBFGS optimizer({x}, with(optim::LBFGSOptions(), arguments.items[0], OPTION(lr), OPTION(max_iter),
                                     OPTION(history_size), OPTION(line_search_fn)));
    for (int step = 0; step < 2; ++step) {
      optimizer.step([&] {
        optimizer.zero_grad();
        Tensor loss = x.cosh().log().sum() + (x.diff() - 1).square().sum();
        loss.backward();
        return loss;
      });
    }
    return flattened(x.detach().to(kFloat));
  });
  bind_scheduler(to, "OneCycleLR", [](optim::Optimizer& optimizer, Given given) {
    return optim::OneCycleLR(optimizer, as<double>(given["max_lr"]), as<int>(given["total_steps"]),
                             with(optim::OneCycleLROptions(), given, OPTION(pct_start), OPTION(anneal_strategy),
                                  OPTION(cycle_momentum), OPTION(three_phase)));
  });
  bind_scheduler(to, "ReduceLROnPlateau", [](optim::Optimizer& optimizer, Given given) {
    using Plateau = optim::ReduceLROnPlateauScheduler;
    return Plateau(optimizer, given["mode"].text == "min" ? Plateau::min : Plateau::max, as<double>(given["factor"]),
                   as<int>(given["patience"]), as<double>(given["threshold"]),
                   given["threshold_mode"].text == "rel" ? Plateau::rel : Plateau::abs, as<int>(given["cooldown"]),
                   {as<float>(given["min_lr"])});
  });
}

}  // namespace

LayerCalls layer_calls() {
  LayerCalls calls;
  bind_simple_layers(calls);
  bind_common_layers(calls);
  bind_sequence_layers(calls);
  bind_losses(calls);
  bind_functions(calls);
  bind_optim(calls);
  return calls;
}

}  // namespace wick::test
