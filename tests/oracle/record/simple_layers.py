"""The modules whose options and inputs are drawn independently of each other."""

import torch
from layers import image, module
from products import EPS, steps


def reduction(d):
    return d.pick("mean", "sum", "none")


def signs(d, count):
    return torch.tensor([d.pick(-1, 1) for _ in range(count)])


module("ReLU6")(lambda d, real: ({}, [real(*d.shape())]))
module("SELU")(lambda d, real: ({}, [real(*d.shape())]))
module("LogSigmoid")(lambda d, real: ({}, [real(*d.shape())]))
module("Mish")(lambda d, real: ({}, [real(*d.shape())]))
module("Softsign")(lambda d, real: ({}, [real(*d.shape())]))
module("Tanhshrink")(lambda d, real: ({}, [real(*d.shape())]))
module("Softmax2d")(lambda d, real: ({}, [image(d, real)]))
module("ELU")(lambda d, real: ({"alpha": d.real(0.5)}, [real(*d.shape())]))
module("CELU")(lambda d, real: ({"alpha": d.real(0.5)}, [real(*d.shape())]))
module("GLU")(lambda d, real: ({"dim": d.pick(0, -1)}, [real(4, 2)]))
module("Hardtanh")(lambda d, real: ({"min_val": d.real(-2, -1), "max_val": d.real(0)}, [real(*d.shape())]))
module("Softplus")(lambda d, real: ({"beta": d.real(0.5), "threshold": d.real(1)}, [real(*d.shape())]))
module("Threshold")(lambda d, real: ({"threshold": d.real(), "value": d.real()}, [real(*d.shape())]))
module("Softmin")(lambda d, real: ({"dim": d.dim(2)}, [real(2, 3)]))
module("PReLU")(lambda d, real: ({"num_parameters": d.pick(1, 2)}, [image(d, real, 2)]))
module("Unflatten", lambda dim, sizes: torch.nn.Unflatten(dim, sizes))(
    lambda d, real: ({"dim": 1, "sizes": [2, -1]}, [real(3, 6)])
)
module("Bilinear")(
    lambda d, real: (
        {"in1_features": 2, "in2_features": 3, "out_features": d.size(1), "bias": d.chance()},
        [real(4, 2), real(4, 3)],
    )
)
module("CosineSimilarity")(lambda d, real: ({"dim": d.dim(2), "eps": EPS}, [real(2, 3), real(2, 3)]))
module("PairwiseDistance")(
    lambda d, real: ({"p": d.pick(1.0, 2.0, 3.0), "eps": EPS, "keepdim": d.chance()}, [real(2, 3), real(2, 3)])
)
module("LocalResponseNorm")(
    lambda d, real: (
        {"size": d.size(1, 4), "alpha": d.real(0.25), "beta": d.real(0.25), "k": d.real(1)},
        [image(d, real, 3)],
    )
)
module("PixelShuffle")(lambda d, real: ({"upscale_factor": 2}, [image(d, real, 8)]))
module("PixelUnshuffle")(lambda d, real: ({"downscale_factor": 2}, [real(2, 1, 4, 2)]))
module("Unfold")(
    lambda d, real: (
        {
            "kernel_size": steps(d, 2, 2, 3),
            "stride": steps(d, 2, 1, 2),
            "padding": steps(d, 2, 0, 1),
            "dilation": [1, 1],
        },
        [image(d, real)],
    )
)
module("Fold")(lambda d, real: ({"output_size": [3, 4], "kernel_size": [2, 2], "stride": [1, 2]}, [real(2, 8, 4)]))
module("MarginRankingLoss")(
    lambda d, real: ({"margin": d.real(0.25, 1), "reduction": reduction(d)}, [real(4), real(4), signs(d, 4)])
)
module("HingeEmbeddingLoss")(
    lambda d, real: ({"margin": d.real(0.25, 1), "reduction": reduction(d)}, [real(4), signs(d, 4)])
)
module("CosineEmbeddingLoss")(
    lambda d, real: ({"margin": d.real(0.25, 1), "reduction": reduction(d)}, [real(4, 3), real(4, 3), signs(d, 4)])
)
module("TripletMarginLoss")(
    lambda d, real: (
        {"margin": d.real(0.25, 1), "reduction": reduction(d), "p": d.pick(1.0, 2.0), "eps": EPS, "swap": d.chance()},
        [real(4, 3), real(4, 3), real(4, 3)],
    )
)
module("TripletMarginWithDistanceLoss")(
    lambda d, real: (
        {"margin": d.real(0.25, 1), "reduction": reduction(d), "swap": d.chance()},
        [real(4, 3), real(4, 3), real(4, 3)],
    )
)
module("MultiLabelSoftMarginLoss")(
    lambda d, real: ({"reduction": reduction(d)}, [real(4, 3), real(4, 3, low=0, high=1)])
)
module("MultiMarginLoss")(
    lambda d, real: (
        {"margin": d.real(0.25, 1), "reduction": reduction(d), "p": d.pick(1, 2)},
        [real(4, 3), d.indices([4], 3)],
    )
)
module("MultiLabelMarginLoss")(
    lambda d, real: ({"reduction": reduction(d)}, [real(2, 4), d.tensor([2, 4], torch.int64, -1, 3)])
)
module("PoissonNLLLoss")(
    lambda d, real: (
        {"reduction": reduction(d), "log_input": d.chance(), "full": d.chance(), "eps": EPS},
        [real(4, low=1), real(4, low=1, high=3)],
    )
)
module("CTCLoss")(
    lambda d, real: (
        {"reduction": reduction(d), "zero_infinity": d.chance()},
        [
            real(4, 2, 3, high=0),
            d.tensor([2, 2], torch.int64, 1, 2),
            d.tensor([2], torch.int64, 2, 4),
            d.tensor([2], torch.int64, 0, 2),
        ],
    )
)
module("EmbeddingBag")(
    lambda d, real: (
        {"num_embeddings": 5, "embedding_dim": 3, "mode": d.pick("sum", "mean", "max"), "padding_idx": d.maybe(1)},
        [d.indices([2, 3], 5)],
    )
)
module("RNN")(
    lambda d, real: (
        {
            "input_size": 2,
            "hidden_size": 3,
            "bias": d.chance(),
            "nonlinearity": d.pick("tanh", "relu"),
            "num_layers": d.size(1, 2),
            "batch_first": d.chance(),
            "bidirectional": d.chance(),
        },
        [real(3, 2, 2)],
    )
)
module("RNNCell")(
    lambda d, real: (
        {"input_size": 2, "hidden_size": 3, "bias": d.chance(), "nonlinearity": d.pick("tanh", "relu")},
        [real(4, 2), real(4, 3)],
    )
)
module("GRUCell")(lambda d, real: ({"input_size": 2, "hidden_size": 3, "bias": d.chance()}, [real(4, 2), real(4, 3)]))
module("TransformerDecoderLayer")(
    lambda d, real: (
        {
            "d_model": 4,
            "nhead": 2,
            "dim_feedforward": 3,
            "dropout": 0.0,
            "layer_norm_eps": EPS,
            "batch_first": d.chance(),
            "norm_first": d.chance(),
        },
        [real(2, 2, 4), real(2, 2, 4)],
    )
)
module("Transformer")(
    lambda d, real: (
        {
            "d_model": 4,
            "nhead": 2,
            "dim_feedforward": 3,
            "dropout": 0.0,
            "layer_norm_eps": EPS,
            "batch_first": d.chance(),
            "norm_first": d.chance(),
            "num_encoder_layers": 1,
            "num_decoder_layers": 1,
        },
        [real(2, 2, 4), real(2, 2, 4)],
    )
)
module("MaxPool1d")(
    lambda d, real: (
        {
            "kernel_size": steps(d, 1, 2, 3),
            "stride": steps(d, 1, 1, 2),
            "padding": steps(d, 1, 0, 1),
            "ceil_mode": d.chance(),
        },
        [image(d, real, 2, 1)],
    )
)
module("AvgPool1d")(
    lambda d, real: (
        {
            "kernel_size": steps(d, 1, 2, 3),
            "stride": steps(d, 1, 1, 2),
            "padding": steps(d, 1, 0, 1),
            "count_include_pad": d.chance(),
        },
        [image(d, real, 2, 1)],
    )
)
module("AdaptiveAvgPool1d")(lambda d, real: ({"output_size": steps(d, 1, 1, 4)}, [image(d, real, 2, 1)]))
module("ConvTranspose1d")(
    lambda d, real: (
        {
            "in_channels": 2,
            "out_channels": 2,
            "groups": d.size(1, 2),
            "kernel_size": steps(d, 1, 2, 3),
            "stride": steps(d, 1, 1, 2),
            "padding": steps(d, 1, 0, 1),
        },
        [image(d, real, 2, 1)],
    )
)
module("AdaptiveMaxPool1d")(lambda d, real: ({"output_size": steps(d, 1, 1, 4)}, [image(d, real, 2, 1)]))
module("LPPool1d")(
    lambda d, real: ({"norm_type": 2.0, "kernel_size": 2, "stride": d.size(1, 2)}, [image(d, real, 2, 1)])
)
module("InstanceNorm1d")(
    lambda d, real: (
        {"num_features": 2, "eps": EPS, "affine": d.chance(), "track_running_stats": d.chance()},
        [image(d, real, 2, 1)],
    )
)
module("MaxUnpool1d")(
    lambda d, real: ({"kernel_size": [2] * 1, "stride": [2] * 1}, [real(1, 1, *[1] * 1), d.indices([1] * 3, 2)])
)
module("ZeroPad1d")(lambda d, real: ({"padding": steps(d, 2, 0, 2)}, [image(d, real, 2, 1)]))
module("ReflectionPad1d")(lambda d, real: ({"padding": steps(d, 2, 0, 2)}, [image(d, real, 2, 1)]))
module("ReplicationPad1d")(lambda d, real: ({"padding": steps(d, 2, 0, 2)}, [image(d, real, 2, 1)]))
module("ConstantPad1d")(lambda d, real: ({"padding": steps(d, 2, 0, 2), "value": d.real()}, [image(d, real, 2, 1)]))
module("AdaptiveMaxPool2d")(lambda d, real: ({"output_size": steps(d, 2, 1, 4)}, [image(d, real, 2, 2)]))
module("LPPool2d")(
    lambda d, real: (
        {"norm_type": 2.0, "kernel_size": steps(d, 2, 2, 2), "stride": steps(d, 2, 1, 2)},
        [image(d, real, 2, 2)],
    )
)
module("InstanceNorm2d")(
    lambda d, real: (
        {"num_features": 2, "eps": EPS, "affine": d.chance(), "track_running_stats": d.chance()},
        [image(d, real, 2, 2)],
    )
)
module("MaxUnpool2d")(
    lambda d, real: ({"kernel_size": [2] * 2, "stride": [2] * 2}, [real(1, 1, *[1] * 2), d.indices([1] * 4, 2)])
)
module("ZeroPad2d")(lambda d, real: ({"padding": steps(d, 4, 0, 2)}, [image(d, real, 2, 2)]))
module("ReflectionPad2d")(lambda d, real: ({"padding": steps(d, 4, 0, 2)}, [image(d, real, 2, 2)]))
module("ReplicationPad2d")(lambda d, real: ({"padding": steps(d, 4, 0, 2)}, [image(d, real, 2, 2)]))
module("ConstantPad2d")(lambda d, real: ({"padding": steps(d, 4, 0, 2), "value": d.real()}, [image(d, real, 2, 2)]))
module("MaxPool3d")(
    lambda d, real: (
        {
            "kernel_size": steps(d, 3, 2, 3),
            "stride": steps(d, 3, 1, 2),
            "padding": steps(d, 3, 0, 1),
            "ceil_mode": d.chance(),
        },
        [image(d, real, 2, 3)],
    )
)
module("AvgPool3d")(
    lambda d, real: (
        {
            "kernel_size": steps(d, 3, 2, 3),
            "stride": steps(d, 3, 1, 2),
            "padding": steps(d, 3, 0, 1),
            "count_include_pad": d.chance(),
        },
        [image(d, real, 2, 3)],
    )
)
module("AdaptiveAvgPool3d")(lambda d, real: ({"output_size": steps(d, 3, 1, 4)}, [image(d, real, 2, 3)]))
module("ConvTranspose3d")(
    lambda d, real: (
        {
            "in_channels": 2,
            "out_channels": 2,
            "groups": d.size(1, 2),
            "kernel_size": steps(d, 3, 2, 3),
            "stride": steps(d, 3, 1, 2),
            "padding": steps(d, 3, 0, 1),
        },
        [image(d, real, 2, 3)],
    )
)
module("AdaptiveMaxPool3d")(lambda d, real: ({"output_size": steps(d, 3, 1, 4)}, [image(d, real, 2, 3)]))
module("LPPool3d")(
    lambda d, real: (
        {"norm_type": 2.0, "kernel_size": steps(d, 3, 2, 2), "stride": steps(d, 3, 1, 2)},
        [image(d, real, 2, 3)],
    )
)
module("InstanceNorm3d")(
    lambda d, real: (
        {"num_features": 2, "eps": EPS, "affine": d.chance(), "track_running_stats": d.chance()},
        [image(d, real, 2, 3)],
    )
)
module("MaxUnpool3d")(
    lambda d, real: ({"kernel_size": [2] * 3, "stride": [2] * 3}, [real(1, 1, *[1] * 3), d.indices([1] * 5, 2)])
)
module("ZeroPad3d")(lambda d, real: ({"padding": steps(d, 6, 0, 2)}, [image(d, real, 2, 3)]))
module("ReflectionPad3d")(lambda d, real: ({"padding": steps(d, 6, 0, 2)}, [image(d, real, 2, 3)]))
module("ReplicationPad3d")(lambda d, real: ({"padding": steps(d, 6, 0, 2)}, [image(d, real, 2, 3)]))
module("ConstantPad3d")(lambda d, real: ({"padding": steps(d, 6, 0, 2), "value": d.real()}, [image(d, real, 2, 3)]))
module("Conv3d")(
    lambda d, real: (
        {
            "in_channels": 2,
            "out_channels": d.pick(2, 6),
            "groups": d.size(1, 2),
            "padding_mode": d.pick("zeros", "replicate"),
            "kernel_size": steps(d, 3, 2, 3),
            "stride": steps(d, 3, 1, 2),
            "padding": steps(d, 3, 0, 1),
        },
        [image(d, real, 2, 3)],
    )
)
module("BatchNorm3d")(lambda d, real: ({"num_features": 2, "eps": EPS}, [image(d, real, 2, 3)]))
