#pragma once

#include <wick/core/function_ref.h>
#include <wick/tensor.h>

// An operator that is composed of others processes a large tensor in pieces (chunks), so that its temporaries stay
// small.
//
// The tensors in a list have the same rank. The first is cut along the dimensions that are outermost in memory, and
// each of the others is cut in the same places unless it is broadcast there. `whole` has a flag for each dimension that
// must not be cut, or is empty. A small tensor is not cut at all.

namespace wick {

/// Roughly the largest number of elements in a piece on that device.
WICK_API int64_t piece_size(Device device);

/// Work that holds many temporaries at once takes pieces that are an eighth of the usual size.
enum class Temporaries { Few, Many };

WICK_API void for_each_piece(TensorList tensors, IntArrayRef whole, FunctionRef<void(TensorList)> visit,
                             Temporaries temporaries = Temporaries::Few);

using PieceFunction = FunctionRef<Tensor(TensorList)>;

/// What `compute` gives for the pieces, joined along the dimensions that were cut.
WICK_API Tensor map_pieces(TensorList tensors, IntArrayRef whole, PieceFunction compute);

/// A reduction over `dims`. `reduce` does it for a piece, keeping those dimensions, and `merge` combines two results.
WICK_API Tensor reduce_pieces(TensorList tensors, IntArrayRef dims, PieceFunction reduce,
                              FunctionRef<Tensor(const Tensor&, const Tensor&)> merge);

/// The sum over `dims` of the `terms` of the pieces, with those dimensions kept.
WICK_API Tensor sum_pieces(TensorList tensors, IntArrayRef dims, PieceFunction terms);

}  // namespace wick
