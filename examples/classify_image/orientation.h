#pragma once

#include <wick/tensor.h>

namespace classify_image {

/// Turns the pixels [channels, height, width] of a JPEG file the way up that its EXIF data asks for, as viewers do.
/// Cameras store a photograph as the sensor saw it. Those of any other file stay as they are.
wick::Tensor upright(const wick::Tensor& pixels, const std::string& path);

}  // namespace classify_image
