#include "tests/train/problem.h"

#include <fcntl.h>
#include <unistd.h>

#include <iostream>

namespace wick::test {
namespace {

void train_aloud(const FitOptions& options) {
  nn::Sequential model = make_plain_model();
  optim::SGD optimizer(model->parameters(), 0.1);
  fit(model, cross_entropy, optimizer, loader_of(Points(32), 8), options);
}

TEST(Progress, IsPlainLinesOffATerminal) {
  std::ostringstream out;
  train_aloud(FitOptions(2).output(&out).validation(loader_of(Points(8), 8)));
  EXPECT_TRUE(mentions(out.str(), {"epoch 1/2  loss ", "\nepoch 2/2  loss ", "  val_loss ", "  lr 0.1"}));
  EXPECT_EQ(out.str().find_first_of("\r\x1b"), std::string::npos);
}

TEST(Progress, IsABarWithTheTimeLeftOnATerminal) {
  const int terminal = posix_openpt(O_RDWR | O_NOCTTY);
  ASSERT_TRUE(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
  const int screen = open(ptsname(terminal), O_WRONLY | O_NOCTTY);
  const int original = dup(STDERR_FILENO);
  dup2(screen, STDERR_FILENO);
  setenv("TERM", "xterm", 1);
  train_aloud(FitOptions(1).output(&std::cerr));
  dup2(original, STDERR_FILENO);
  close(original);
  close(screen);
  std::string shown;
  for (char letter = 0; read(terminal, &letter, 1) == 1;) shown += letter;
  close(terminal);
  EXPECT_TRUE(
      mentions(shown, {"\r\x1b[Kepoch 1/1  [====            ] 1/4  ", " left  loss ", "\r\x1b[Kepoch 1/1  loss "}));
}

TEST(History, WritesCsvThatKeepsEveryDigit) {
  const History history{{{{"loss", 0.1}, {"a,\"b\"", 1.0 / 3}}, {{"loss", kNan}, {"late", 2}}}};
  const ScratchFolder folder;
  history.save_csv(folder / "history.csv");
  EXPECT_EQ(bytes_in(folder / "history.csv"), "epoch,loss,\"a,\"\"b\"\"\",late\n1,0.1,0.3333333333333333,\n2,nan,,2\n");
  EXPECT_TRUE(throws([&] { history["accuracy"]; }, {"History", "'accuracy'", "late"}));
  EXPECT_TRUE(throws([&] { history.save_csv(folder / "no/history.csv"); }, {"save_csv", "no/history.csv"}));
}

TEST(History, DrawsCurvesFromCornerToCorner) {
  const History history{
      {{{"a<b", 1}, {"val_a<b", 0.5}}, {{"a<b", 0.5}, {"val_a<b", kInf}}, {{"a<b", 0}, {"val_a<b", 1}}}};
  EXPECT_TRUE(mentions(history.svg("a<b"), {"\"M70.0 40.0L345.0 195.0L620.0 350.0\"", "\"M70.0 195.0M620.0 40.0\"",
                                            ">val_a&#60;b<", "</svg>"}));
  for (const Reals& losses : {Reals{}, Reals{0}, Reals{kNan}, Reals{7, 7}, Reals{1e-320, 0}, Reals{-1e299, 1e308}}) {
    History odd;
    for (const double loss : losses) odd.epochs.push_back({{"loss", loss}});
    const std::string svg = odd.svg();
    EXPECT_TRUE(svg.find("nan") == std::string::npos && svg.find("inf") == std::string::npos && svg.size() < 4000)
        << svg;
  }
}

TEST(Summary, ListsModulesOutputsAndTotals) {
  const nn::Linear shared(40, 40);
  shared->bias.requires_grad_(false);
  nn::Sequential model(nn::Linear(2, 40), nn::BatchNorm1d(40), shared, nn::Flatten(nn::FlattenOptions().start_dim(0)));
  EXPECT_EQ(summary(model, ones({1, 2})),
            "module  type         output   parameters\n"
            "------  -----------  -------  ----------\n"
            "model   Sequential   [40]          1,840\n"
            "  0     Linear       [1, 40]         120\n"
            "  1     BatchNorm1d  [1, 40]          80\n"
            "  2     Linear       [1, 40]       1,640\n"
            "  3     Flatten      [40]              0\n"
            "1,840 parameters, of which 1,800 are trainable, and 81 in buffers: 7.69 kB in all.\n");
  EXPECT_TRUE(model->is_training());
  EXPECT_TRUE(mentions(summary(nn::Sequential(shared, shared).ptr()),
                       {"module  type        parameters", "\n1,640 parameters"}));
}

}  // namespace
}  // namespace wick::test
