#pragma once

#include <cstdint>

// Max pooling in its commonest form: 2x2 or 1x2 windows that tile contiguous float32 images exactly. All the images
// together are then just `strips` of `height` rows, each `width` wide. See `ops::max_pool2d` for the choices.

namespace wick::cpu::WICK_SIMD {

void halve(float* y, uint8_t* choices, const float* x, int64_t strips, int64_t height, int64_t width);
void halve_backward(float* dx, const float* dy, const uint8_t* choices, int64_t strips, int64_t height, int64_t width);

}  // namespace wick::cpu::WICK_SIMD
