#include "src/io/replace_file.h"

#include "src/io/descriptor.h"
#include "src/io/faults.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <cerrno>
#include <filesystem>
#include <random>

namespace wick::io {
namespace {

namespace fs = std::filesystem;

/// As for any new file: the umask narrows it.
constexpr mode_t kNewFileMode = 0666;

void require_done(bool succeeded) {
  if (!succeeded) reject_with_errno();
}

Sink sink_to(const Descriptor& file) {
  return [&file](std::string_view bytes) {
    while (!bytes.empty()) {
      const ssize_t written = ::write(file.number(), bytes.data(), bytes.size());
      require_done(written >= 0 || errno == EINTR);
      bytes.remove_prefix(std::max<ssize_t>(written, 0));
    }
  };
}

/// Where the links that `path` names lead, whether or not there is a file yet.
fs::path follow_links(fs::path path) {
  std::error_code not_a_link;
  for (fs::path next = fs::read_symlink(path, not_a_link); !not_a_link; next = fs::read_symlink(path, not_a_link)) {
    path = path.parent_path() / next;
  }
  return path;
}

/// A new file in a folder. Where the system allows, it has no name until it is complete, so a kill leaves nothing.
class Draft {
 public:
  explicit Draft(const fs::path& folder) : path_(folder / fresh_name()), file_(create(folder)) {
    require_done(file_.is_open());
  }
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft() {
    if (has_name_) unlink(path_.c_str());
  }

  const Descriptor& file() const { return file_; }

  void become(const fs::path& target) {
    require_done(fsync(file_.number()) == 0);
    if (!has_name_) {
      const std::string handle = fmt::format("{}/{}", kOpenFiles, file_.number());
      require_done(linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, path_.c_str(), AT_SYMLINK_FOLLOW) == 0);
      has_name_ = true;
    }
    require_done(rename(path_.c_str(), target.c_str()) == 0);
    has_name_ = false;
  }

 private:
  static constexpr const char* kOpenFiles = "/proc/self/fd";

  static std::string fresh_name() {
    std::random_device entropy;
    return fmt::format(".wick-{:08x}{:08x}.tmp", entropy(), entropy());
  }

  int create(const fs::path& folder) {
    if (access(kOpenFiles, F_OK) == 0) {
      const int nameless = open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, kNewFileMode);
      if (nameless >= 0) return nameless;
    }
    has_name_ = true;
    return open(path_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kNewFileMode);
  }

  fs::path path_;
  bool has_name_ = false;
  Descriptor file_;
};

}  // namespace

void replace_file(const std::string& path, FunctionRef<void(const Sink&)> write) {
  struct stat old{};
  // This also fails on a loop of links, which `follow_links` would never leave.
  const bool exists = stat(path.c_str(), &old) == 0;
  require_done(exists || errno == ENOENT);
  if (exists && !S_ISREG(old.st_mode)) {
    const Descriptor special(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    require_done(special.is_open());
    return write(sink_to(special));
  }
  require_done(!exists || access(path.c_str(), W_OK) == 0);

  const fs::path target = follow_links(path);
  const fs::path folder = target.has_parent_path() ? target.parent_path() : ".";
  Draft draft(folder);
  // Not every file system has modes, or can sync a folder, and the file is whole without either.
  if (exists) fchmod(draft.file().number(), old.st_mode & ACCESSPERMS);
  write(sink_to(draft.file()));
  draft.become(target);
  fsync(Descriptor(open(folder.c_str(), O_RDONLY | O_CLOEXEC)).number());
}

}  // namespace wick::io
