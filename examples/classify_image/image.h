#pragma once

#include <wick/tensor.h>

#include <string>

namespace classify_image {

/// A JPEG or PNG file as uint8 [3, height, width]. Grey becomes colour, and transparency is dropped.
wick::Tensor read_image(const std::string& path);

/// What the network was validated on: the middle of the image, resized and standardised, as [1, 3, 224, 224].
wick::Tensor prepare(const wick::Tensor& image);

}  // namespace classify_image
