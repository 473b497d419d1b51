#pragma once

#include "tests/ops/harness/table.h"

// The table of operators, one function for each family. Note [Rows] says how to write a row.

namespace wick::test {

using Reference = std::function<Array(const Arrays&)>;

void add_pointwise_rows(Table& table);
void add_create_rows(Table& table);
void add_view_rows(Table& table);
void add_reduce_rows(Table& table);
void add_product_rows(Table& table);
void add_pooling_rows(Table& table);
void add_training_rows(Table& table);
void add_activation_rows(Table& table);
void add_index_rows(Table& table);
void add_rearrange_rows(Table& table);
void add_statistics_rows(Table& table);
void add_sequence_rows(Table& table);
void add_recurrent_rows(Table& table);
void add_upsampling_rows(Table& table);
void add_linalg_rows(Table& table);
void add_special_rows(Table& table);
void add_irregular_rows(Table& table);

}  // namespace wick::test
