#pragma once

#include <cstddef>

namespace leeway {

/// The matrix is symmetric and positive definite, so it needs no pivoting.
template <typename Matrix, typename Vector>
[[nodiscard]] Vector solve(Matrix matrix, Vector right) {
    for (std::size_t pivot = 0; pivot < right.size(); ++pivot) {
        for (std::size_t row = 0; row < right.size(); ++row) {
            const double factor = row == pivot ? 0 : matrix[row][pivot] / matrix[pivot][pivot];
            for (std::size_t column = 0; column < right.size(); ++column)
                matrix[row][column] -= factor * matrix[pivot][column];
            right[row] -= factor * right[pivot];
        }
    }
    for (std::size_t row = 0; row < right.size(); ++row)
        right[row] /= matrix[row][row];
    return right;
}

} // namespace leeway
