"""Plants each kind of mistake in a small repository, and checks that include_layers.py reports it."""

import tempfile
import unittest
from pathlib import Path

from include_layers import PAGE, find_problems

TABLE = """
## Layers

| folders | public headers | job |
| --- | --- | --- |
| `src/low` | `low/` | the job may name `src/high` |
| `kernels/cpu` | | |
| `src/high`, `src/peer` | `high.h` | |
"""
CORRECT = {
    PAGE: TABLE,
    "include/wick/low/a.h": "#include <vector>",
    "include/wick/high.h": "#include <wick/low/a.h>",
    "src/low/a.h": "#include <wick/low/a.h>",
    "src/high/a.h": '#include "src/low/a.h"\n#include "src/peer/a.h"',
    "src/peer/a.h": "#include <wick/high.h>",
    "kernels/cpu/simd/a.h": '#include "src/low/a.h"',
}


def problems_with(planted: dict[str, str]) -> list[str]:
    with tempfile.TemporaryDirectory() as root:
        for name, text in (CORRECT | planted).items():
            path = Path(root, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return list(find_problems(Path(root)))


class Layers(unittest.TestCase):
    def assert_reports(self, words: str, planted: dict[str, str]) -> None:
        problems = problems_with(planted)
        self.assertEqual(len(problems), 1, problems)
        self.assertIn(words, problems[0])

    def test_includes_that_point_down_pass(self) -> None:
        self.assertEqual(problems_with({}), [])

    def test_an_include_that_points_up_fails(self) -> None:
        self.assert_reports("higher layer", {"src/low/b.cpp": '#include "src/high/a.h"'})
        self.assert_reports("higher layer", {"src/low/b.cpp": '#include "../high/a.h"'})
        self.assert_reports("higher layer", {"include/wick/low/b.h": "#  include <wick/high.h>"})

    def test_a_cycle_of_folders_fails(self) -> None:
        self.assert_reports("cycle", {"src/peer/b.cpp": '#include "src/high/a.h"'})

    def test_a_cycle_of_files_fails(self) -> None:
        self.assert_reports("cycle", {"src/low/b.h": '#include "c.h"', "src/low/c.h": '#include "src/low/b.h"'})

    def test_a_folder_or_header_in_no_layer_fails(self) -> None:
        self.assert_reports("src/new is in no layer", {"src/new/a.cpp": ""})
        self.assert_reports("include/wick/new.h is in no layer", {"include/wick/new.h": ""})

    def test_a_row_for_a_missing_folder_fails(self) -> None:
        self.assert_reports("src/gone does not exist", {PAGE: TABLE + "| `src/gone` | | |\n"})

    def test_a_public_header_may_not_include_private_ones(self) -> None:
        self.assert_reports("may include only", {"include/wick/high.h": '#include "src/low/a.h"'})
        self.assert_reports("may include only", {"include/wick/high.h": '#include "kernels/cpu/simd/a.h"'})

    def test_src_may_not_include_kernels(self) -> None:
        self.assert_reports("may include only", {"src/high/b.cpp": '#include "kernels/cpu/simd/a.h"'})


if __name__ == "__main__":
    unittest.main()
