// The one function of gfortran's runtime that Wick's LAPACK routines call. The runtime's own would bring all of
// Fortran's input and output with it, and libquadmath, which changes printf for the whole process.

#include <algorithm>
#include <cstddef>

/// Fortran's `result = first // second`, which cuts the text to fit or pads it with blanks.
extern "C" void _gfortran_concat_string(size_t size, char* result, size_t first_size, const char* first,
                                        size_t second_size, const char* second) {
  const char* const end = result + size;
  result = std::copy_n(first, std::min(first_size, size), result);
  result = std::copy_n(second, std::min<size_t>(second_size, end - result), result);
  std::fill_n(result, end - result, ' ');
}
