#include "src/io/replace_file.h"

#include "src/io/errors.h"
#include "src/io/file_descriptor.h"
#include "src/io/source.h"

#include <fcntl.h>
#include <linux/limits.h>
#include <linux/magic.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <sys/xattr.h>

#include <cerrno>
#include <filesystem>
#include <random>

namespace wick::io {
namespace {

namespace fs = std::filesystem;

using Write = FunctionRef<void(const Sink&)>;

/// As for any new file: the umask narrows it.
constexpr mode_t kNewFileMode = 0666;

void require_done(bool succeeded) {
  if (!succeeded) reject_with_errno();
}

/// Whether the last call failed because a folder or a name may not be changed, though the file itself may.
bool was_forbidden() { return errno == EACCES || errno == EPERM || errno == EROFS || errno == EBUSY; }

void write_all(const FileDescriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(file.number(), bytes.data(), bytes.size());
    require_done(written >= 0 || errno == EINTR);
    bytes.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

Sink sink_to(const FileDescriptor& file) {
  return [&file](std::string_view bytes) { write_all(file, bytes); };
}

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

/// Where the links that `path` names lead, whether or not there is a file yet. A link in /proc, such as /dev/fd/3 is,
/// stands for an open file and not for a name, and gives nothing.
optional<fs::path> follow_links(fs::path path) {
  std::error_code not_a_link;
  for (fs::path next = fs::read_symlink(path, not_a_link); !not_a_link; next = fs::read_symlink(path, not_a_link)) {
    struct statfs system{};
    if (statfs(folder_of(path).c_str(), &system) == 0 && system.f_type == PROC_SUPER_MAGIC) return nullopt;
    path = path.parent_path() / next;
  }
  return path;
}

/// This is true of a single file that is bind-mounted into a container, which cannot be renamed over.
bool is_mount_point(const fs::path& path) {
  struct statx facts{};
  return statx(AT_FDCWD, path.c_str(), 0, 0, &facts) == 0 && (facts.stx_attributes & STATX_ATTR_MOUNT_ROOT) != 0;
}

/// This includes access control lists. Errors are ignored, since not every file system has extended attributes.
void copy_extended_attributes(const fs::path& from, const FileDescriptor& to) {
  fremovexattr(to.number(), "system.posix_acl_access");  // The ACL that it inherited from its folder.
  std::string names(XATTR_LIST_MAX, '\0');
  names.resize(std::max<ssize_t>(listxattr(from.c_str(), names.data(), names.size()), 0));
  for (size_t start = 0; start < names.size(); start = names.find('\0', start) + 1) {
    std::string value(XATTR_SIZE_MAX, '\0');
    const ssize_t size = getxattr(from.c_str(), &names[start], value.data(), value.size());
    if (size >= 0) fsetxattr(to.number(), &names[start], value.data(), size, 0);
  }
}

/// A new file in a folder. Where the system allows, it has no name until it is complete, so a kill leaves nothing.
class TemporaryFile {
 public:
  /// If the file is not open afterwards, errno says why.
  explicit TemporaryFile(const fs::path& folder) : path_(folder / fresh_name()), file_(create(folder)) {}
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    if (has_name_) unlink(path_.c_str());
  }

  const FileDescriptor& file() const { return file_; }

  /// Copies the attributes, mode, owner and group of an old file as far as it may. Returns whether the last two match.
  bool copy_metadata(const fs::path& path, const struct stat& old) const {
    copy_extended_attributes(path, file_);
    fchmod(file_.number(), old.st_mode & ACCESSPERMS);
    struct stat own{};
    require_done(fstat(file_.number(), &own) == 0);
    return (own.st_uid == old.st_uid && own.st_gid == old.st_gid) ||
           fchown(file_.number(), old.st_uid, old.st_gid) == 0;
  }

  void complete() {
    require_done(fsync(file_.number()) == 0);
    if (has_name_) return;
    const std::string handle = fmt::format("{}/{}", kOpenFiles, file_.number());
    require_done(linkat(AT_FDCWD, handle.c_str(), AT_FDCWD, path_.c_str(), AT_SYMLINK_FOLLOW) == 0);
    has_name_ = true;
  }

  /// If it returns false, errno says why.
  bool rename_to(const fs::path& target) {
    if (rename(path_.c_str(), target.c_str()) != 0) return false;
    has_name_ = false;
    // Not every file system can sync a folder.
    fsync(FileDescriptor(open(folder_of(target).c_str(), O_RDONLY | O_CLOEXEC)).number());
    return true;
  }

  /// Leaves the file in its folder for good, and returns its path.
  std::string keep() {
    has_name_ = false;
    return path_;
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
    const int named = open(path_.c_str(), O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, kNewFileMode);
    has_name_ = named >= 0;
    return named;
  }

  fs::path path_;
  bool has_name_ = false;
  FileDescriptor file_;
};

/// Overwrites a file in place. The constructor checks for every failure that can be foreseen, without changing the
/// file.
class Overwrite {
 public:
  Overwrite(const std::string& path, Write write) : file_(open(path.c_str(), O_WRONLY | O_CLOEXEC)), write_(write) {
    require_done(file_.is_open());
    require(!is_mapped(path),
            "it can only be overwritten in place, and tensors from io::map still lie in it; let go of them first, or "
            "read it with io::load");
    write([this](std::string_view bytes) {
      head_ += bytes.substr(0, kHeadSize - head_.size());
      size_ += static_cast<off_t>(bytes.size());
    });
    if (const int error = reserve(); error != 0) {
      errno = error;
      reject_with_errno();
    }
  }

  /// The first bytes are zeros until all the others are on the disk, so that no reader accepts a half-written file.
  void run() const {
    write_all(file_, std::string(head_.size(), '\0'));
    sync();
    write_([this, skipped = size_t{0}](std::string_view bytes) mutable {
      const size_t in_head = std::min(bytes.size(), head_.size() - skipped);
      skipped += in_head;
      write_all(file_, bytes.substr(in_head));
    });
    require_done(ftruncate(file_.number(), size_) == 0);
    sync();
    require_done(lseek(file_.number(), 0, SEEK_SET) == 0);
    write_all(file_, head_);
    sync();
  }

 private:
  static constexpr size_t kHeadSize = 16;

  void sync() const { require_done(fsync(file_.number()) == 0); }

  /// Returns an error's number, or 0.
  int reserve() const {
    rlimit limit{};
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && static_cast<rlim_t>(size_) > limit.rlim_cur) return EFBIG;
    struct stat old{};
    if (fstat(file_.number(), &old) != 0) return errno;
    if (size_ == 0 || fallocate(file_.number(), FALLOC_FL_KEEP_SIZE, 0, size_) == 0) return 0;
    // Where the file system cannot reserve, this writes the blocks that the file gains.
    const bool must_write = errno == EOPNOTSUPP;
    if (must_write && size_ <= old.st_size) return 0;
    const int error = must_write ? posix_fallocate(file_.number(), old.st_size, size_ - old.st_size) : errno;
    if (error != 0) require_done(ftruncate(file_.number(), old.st_size) == 0);
    return error;
  }

  FileDescriptor file_;
  Write write_;
  std::string head_;
  off_t size_ = 0;
};

}  // namespace

void replace_file(const std::string& path, Write write) {
  struct stat old{};
  // This also fails on a loop of links, which `follow_links` would never leave.
  const bool exists = stat(path.c_str(), &old) == 0;
  require_done(exists || errno == ENOENT);
  if (exists && !S_ISREG(old.st_mode)) {
    const FileDescriptor special(open(path.c_str(), O_WRONLY | O_CLOEXEC));
    require_done(special.is_open());
    return write(sink_to(special));
  }
  require_done(!exists || faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) == 0);

  const optional<fs::path> target = follow_links(path);
  if (!target || is_mount_point(*target)) return Overwrite(path, write).run();
  TemporaryFile temporary(folder_of(*target));
  if (!temporary.file().is_open()) {
    require_done(exists && was_forbidden());
    return Overwrite(path, write).run();
  }
  const bool keeps_owner = !exists || temporary.copy_metadata(*target, old);
  write(sink_to(temporary.file()));
  temporary.complete();
  if (keeps_owner || is_mapped(path)) {
    if (temporary.rename_to(*target)) return;
    require_done(exists && was_forbidden());
  }

  // The temporary file stays until the overwrite is done, so that one of the two is complete at any moment.
  const Overwrite overwrite(path, write);
  try {
    overwrite.run();
  } catch (const Error& error) {
    reject("{}. What was to be saved is whole in {}", error.msg(), temporary.keep());
  }
}

}  // namespace wick::io
