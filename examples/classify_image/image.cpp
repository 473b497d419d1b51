#include "image.h"

#include <wick/ops.h>

#include <stb_image.h>

#include "orientation.h"

#include <cmath>

namespace classify_image {
namespace {

using wick::Tensor;

constexpr int64_t kSide = 224;
/// The shorter side of the resized image, of which the crop keeps 95%.
constexpr int64_t kResizedSide = 235;

/// Keys's cubic kernel, with the parameter -1/2.
Tensor cubic(const Tensor& distance) {
  const Tensor x = distance.abs().clamp_max(2);
  return wick::where(x < 1, ((1.5 * x - 2.5) * x * x) + 1, ((-0.5 * x + 2.5) * x - 4) * x + 2);
}

/// Resizes the rows of `pixels` to `length`, and keeps the middle `kSide` pixels of each. As in Pillow, the kernel
/// widens as the image shrinks, and the result is rounded to bytes.
Tensor resize_and_crop_rows(const Tensor& pixels, int64_t length) {
  const int64_t old_length = pixels.size(-1);
  const double scale = static_cast<double>(old_length) / static_cast<double>(length);
  const double first = std::nearbyint(static_cast<double>(length - kSide) / 2);
  const Tensor centres = (wick::arange(kSide, wick::kDouble) + first + 0.5) * scale;
  const Tensor sources = wick::arange(old_length, wick::kDouble).unsqueeze(1) + 0.5;
  const Tensor weights = cubic((sources - centres) / std::max(scale, 1.0));
  return pixels.matmul((weights / weights.sum(0)).to(wick::kFloat)).round().clamp(0, 255);
}

}  // namespace

Tensor read_image(const std::string& path) {
  int width = 0;
  int height = 0;
  int channels_in_file = 0;
  stbi_uc* const pixels = stbi_load(path.c_str(), &width, &height, &channels_in_file, 3);
  WICK_CHECK(pixels != nullptr, "cannot read the image ", path, ": ", stbi_failure_reason(),
             "; name a JPEG or PNG file");
  return upright(wick::from_blob(pixels, {height, width, 3}, stbi_image_free, wick::kByte).permute({2, 0, 1}), path);
}

Tensor prepare(const Tensor& image) {
  const int64_t shorter = std::min(image.size(1), image.size(2));
  Tensor pixels = image.to(wick::kFloat);
  for (const int64_t length : {image.size(2), image.size(1)}) {
    pixels = resize_and_crop_rows(pixels, kResizedSide * length / shorter).transpose(1, 2);
  }
  const Tensor mean = wick::tensor({0.485, 0.456, 0.406}).view({3, 1, 1});
  const Tensor deviation = wick::tensor({0.229, 0.224, 0.225}).view({3, 1, 1});
  return ((pixels / 255 - mean) / deviation).contiguous().unsqueeze(0);
}

}  // namespace classify_image
