#include "kernels/cpu/integer_convolution.h"

#include "kernels/cpu/images.h"

namespace wick::cpu {
namespace {

/// Adds one plane of a source, through one plane of the weight, to one plane of a target.
void add_plane(const Correlation& shape, Images<uint64_t> source, Images<uint64_t> weight, Images<uint64_t> target) {
  for (size_t r = 0; r < shape.down.taps.size(); ++r) {
    const int64_t top = shape.down.taps[r].offset;
    const Span rows = shape.down.inside_source(top, shape.down.target_size);
    for (size_t s = 0; s < shape.across.taps.size(); ++s) {
      const int64_t left = shape.across.taps[s].offset;
      const Span columns = shape.across.inside_source(left, shape.across.target_size);
      const uint64_t factor = *weight.from(0, 0, r, s).data;
      for (int64_t y = rows.first; y < rows.end(); ++y) {
        for (int64_t x = columns.first; x < columns.end(); ++x) {
          *target.from(0, 0, y, x).data +=
              factor *
              *source.from(0, 0, top + (y * shape.down.source_step), left + (x * shape.across.source_step)).data;
        }
      }
    }
  }
}

}  // namespace

void add_integer_convolution(const Tensor& out, const Tensor& input, const Tensor& weight, const Correlation& forward) {
  const Images<uint64_t> sources = images_of<uint64_t>(input);
  const Images<uint64_t> weights = images_of<uint64_t>(weight);
  const Images<uint64_t> targets = images_of<uint64_t>(out);
  const int64_t channels = out.size(1);
  share_out(forward.images * channels, forward.threads(1), [&](int64_t first, int64_t last) {
    for (int64_t plane = first; plane < last; ++plane) {
      const int64_t image = plane / channels;
      const int64_t channel = plane % channels;
      const int64_t first_source = channel / forward.targets * forward.sources;
      for (int64_t c = 0; c < forward.sources; ++c) {
        add_plane(forward, sources.from(image, first_source + c), weights.from(channel, c),
                  targets.from(image, channel));
      }
    }
  });
}

}  // namespace wick::cpu
