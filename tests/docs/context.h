#pragma once

// What the manual's snippets take for granted.

#include <torch/torch.h>
#include <wick/wick.h>

extern wick::nn::Sequential model;
extern wick::optim::Adam optimizer;
extern wick::Tensor x, y, images;
extern wick::data::datasets::MNIST dataset;
using Loader = decltype(wick::data::make_data_loader(dataset.map(wick::data::transforms::Stack<>())));
extern Loader loader, test_loader;
