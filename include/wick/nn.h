#pragma once

// Neural networks. Each family's header has its modules, their options and their `nn::functional` forms.

#include <wick/nn/activation.h>
#include <wick/nn/adaptive_softmax.h>
#include <wick/nn/attention.h>
#include <wick/nn/clip_grad.h>
#include <wick/nn/containers.h>
#include <wick/nn/convolution.h>
#include <wick/nn/distance.h>
#include <wick/nn/dropout.h>
#include <wick/nn/embedding.h>
#include <wick/nn/init.h>
#include <wick/nn/instance_norm.h>
#include <wick/nn/layer_norm.h>
#include <wick/nn/linear.h>
#include <wick/nn/loss.h>
#include <wick/nn/margin_loss.h>
#include <wick/nn/module.h>
#include <wick/nn/module_list.h>
#include <wick/nn/normalization.h>
#include <wick/nn/packing.h>
#include <wick/nn/padding.h>
#include <wick/nn/parameter_list.h>
#include <wick/nn/pooling.h>
#include <wick/nn/quantize.h>
#include <wick/nn/recurrent.h>
#include <wick/nn/special_pooling.h>
#include <wick/nn/transformer.h>
#include <wick/nn/upsampling.h>
#include <wick/nn/vision.h>
