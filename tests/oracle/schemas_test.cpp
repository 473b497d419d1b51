// Holds each row of the function table against PyTorch's schema of that name, which record/schemas.py wrote.

#include <gtest/gtest.h>

#include "tests/oracle/case.h"
#include "tests/support/source_path.h"

#include <map>
#include <set>

namespace wick::test {
namespace {

std::string name_in(const std::string& schema) { return schema.substr(0, schema.find('(')); }

TEST(Schemas, EveryRowHasPyTorchsParametersDefaultsAndResult) {
  std::map<std::string, std::string> recorded;
  for (const std::string& line : read_lines(source_path("tests/oracle/schemas.gz")))
    recorded[name_in(line)] = line.substr(0, line.size() - 1);

  std::set<std::string> seen;
  for (const FunctionSchema& row : function_table()) {
    const std::string schema = str(row);
    EXPECT_EQ(schema, recorded.contains(name_in(schema)) ? recorded[name_in(schema)] : "no such overload in PyTorch");
    EXPECT_TRUE(seen.insert(name_in(schema)).second) << name_in(schema) << " is declared twice";
  }
  EXPECT_TRUE(seen.contains("aten::add.Tensor"));
}

}  // namespace
}  // namespace wick::test
