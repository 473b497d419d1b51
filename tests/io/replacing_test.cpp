// What becomes of an old file that is saved over.

#include "tests/io/files.h"
#include "tests/support/fresh_process.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include <csignal>
#include <filesystem>

namespace wick::test {
namespace {

namespace fs = std::filesystem;

constexpr uid_t kNobody = 65534;

/// From here on, a write past this many bytes raises SIGXFSZ, or fails as on a full disk if that is ignored.
void limit_file_size(rlim_t bytes) {
  const rlimit no_core{0, 0};
  const rlimit size{bytes, bytes};
  setrlimit(RLIMIT_CORE, &no_core);
  setrlimit(RLIMIT_FSIZE, &size);
}

class Replacing : public testing::Test {
 protected:
  Replacing() {
    GTEST_FLAG_SET(death_test_style, "fast");
    io::save(every_dtype(), path);
  }

  struct stat status() const {
    struct stat facts{};
    stat(path.c_str(), &facts);
    return facts;
  }

  /// For a child: enters the folder, and gives up the rights of root if it has them.
  bool become_a_user() const { return chdir(folder.path().c_str()) == 0 && (getuid() != 0 || setuid(kNobody) == 0); }

  ScratchFolder folder;
  std::string path = folder / "weights";
  StateDict smaller{{"x", ramp()}};
  StateDict larger{{"x", ones({10'000})}};
};

TEST_F(Replacing, AKillLeavesTheOldFileWhole) {
  const auto die_halfway = [&] {
    limit_file_size(20'000);
    io::save(larger, path);
  };
  EXPECT_EXIT(die_halfway(), testing::KilledBySignal(SIGXFSZ), "");
  EXPECT_TRUE(same_weights(io::load(path), every_dtype()));
}

TEST_F(Replacing, AFullDiskLeavesTheOldFileWhole) {
  expect_in_child([&] {
    std::signal(SIGXFSZ, SIG_IGN);
    limit_file_size(20'000);
    return throws([&] { io::save(larger, path); }, {"io::save", path, "make room"});
  });
  EXPECT_TRUE(same_weights(io::load(path), every_dtype()));
  EXPECT_EQ(folder.names(), Keys{"weights"});
}

TEST_F(Replacing, SymbolicLinksModesAndAttributesStay) {
  fs::permissions(path, fs::perms::owner_all);
  const ssize_t note_size = setxattr(path.c_str(), "user.note", "abc", 3, 0) == 0 ? 3 : -1;
  fs::create_symlink("weights", folder / "latest");
  io::save(smaller, folder / "latest");
  EXPECT_TRUE(same_weights(io::load(path), smaller));
  EXPECT_EQ(fs::status(path).permissions(), fs::perms::owner_all);
  EXPECT_EQ(getxattr(path.c_str(), "user.note", nullptr, 0), note_size);
}

TEST_F(Replacing, TheOwnerAndTheGroupStay) {
  constexpr uid_t kOther = 4242;
  if (chown(path.c_str(), kOther, kOther + 1) != 0) GTEST_SKIP() << "only root can give a file away";
  const ino_t inode = status().st_ino;
  io::save(smaller, path);
  EXPECT_NE(status().st_ino, inode) << "it was not replaced by a rename";

  // This user cannot give a new file to the owner.
  fs::permissions(path, fs::perms::all);
  fs::permissions(folder.path(), fs::perms::all);
  expect_in_child([&] {
    if (!become_a_user()) return testing::AssertionFailure();
    io::save(larger, "weights");
    return testing::AssertionSuccess();
  });
  EXPECT_TRUE(same_weights(io::load(path), larger));
  EXPECT_EQ(status().st_uid, kOther);
  EXPECT_EQ(status().st_gid, kOther + 1);
  EXPECT_EQ(folder.names(), Keys{"weights"});
}

TEST_F(Replacing, AHardLinkThatIsABackupKeepsTheOldContents) {
  fs::create_hard_link(path, folder / "other");
  io::save(smaller, path);
  EXPECT_TRUE(same_weights(io::load(path), smaller));
  EXPECT_TRUE(same_weights(io::load(folder / "other"), every_dtype()));
  EXPECT_EQ(folder.names(), Keys({"other", "weights"}));
}

TEST_F(Replacing, ADescriptorsPathReachesItsFile) {
  const int file = open(path.c_str(), O_RDWR);
  const std::string handle = str("/dev/fd/", file);
  io::save(larger, handle);
  EXPECT_TRUE(same_weights(io::load(handle), larger));
  fs::remove(path);
  io::save(smaller, handle);
  EXPECT_TRUE(same_weights(io::load(handle), smaller));
  EXPECT_EQ(folder.names(), Keys());
  close(file);
}

TEST_F(Replacing, AFileInAReadOnlyFolderIsOverwrittenUnlessThatWouldFail) {
  chmod(path.c_str(), 0666);
  chmod(folder.path().c_str(), 0555);
  expect_in_child([&] {
    if (!become_a_user()) return testing::AssertionFailure();
    io::save(smaller, "weights");
    limit_file_size(20'000);
    if (!throws([&] { io::save({{"x", Tensor()}}, "weights"); }, {"undefined"})) return testing::AssertionFailure();
    return throws([&] { io::save(larger, "weights"); }, {"make room"});
  });
  chmod(folder.path().c_str(), 0700);
  EXPECT_TRUE(same_weights(io::load(path), smaller));
}

TEST_F(Replacing, AFileThatIsMountedAloneIsOverwritten) {
  const std::string mounted = folder.write("mounted", "");
  const auto mount_privately = [&] {
    return unshare(CLONE_NEWNS) == 0 && mount("none", "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
           mount(path.c_str(), mounted.c_str(), nullptr, MS_BIND, nullptr) == 0;
  };
  expect_in_child([&] {
    if (mount_privately()) {
      io::save(larger, mounted);
    } else {
      folder.write("refused", "");
    }
    return testing::AssertionSuccess();
  });
  if (fs::exists(folder / "refused")) GTEST_SKIP() << "this user may not mount";
  EXPECT_TRUE(same_weights(io::load(path), larger));
}

TEST_F(Replacing, MappedTensorsNeverChange) {
  const int file = open(path.c_str(), O_RDWR);
  const std::string handle = str("/dev/fd/", file);
  {
    const StateDict mapped = io::map(path);
    EXPECT_TRUE(throws([&] { io::save(smaller, handle); }, {handle, "io::map"}));
    fs::create_hard_link(path, folder / "other");
    io::save(mapped, path);
    EXPECT_TRUE(same_weights(io::load(path), every_dtype()));
    io::save(smaller, path);
    EXPECT_TRUE(same_weights(mapped, every_dtype()));
  }
  io::save(larger, handle);
  EXPECT_TRUE(same_weights(io::load(folder / "other"), larger));
  close(file);
}

}  // namespace
}  // namespace wick::test
