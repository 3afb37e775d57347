#include "io/file/file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <system_error>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/hash.h"
#include "io/file/missing_path.h"

namespace kiln {
namespace {

constexpr std::size_t file_block_size = std::size_t{1} << 20;

/// Closes a descriptor at the end of a scope.
struct ScopedDescriptor {
  int number;
  ~ScopedDescriptor() { close(number); }
};

/// The temporary files that exist now, where a signal handler can read them without a lock.
std::array<std::atomic<const char*>, 1024> live_temporary_files;

void replace_live_temporary(const char* old_path, const char* new_path) {
  for (auto& slot : live_temporary_files) {
    const char* expected = old_path;
    if (slot.compare_exchange_strong(expected, new_path)) return;
  }
}

/// Where a chain of symbolic links ends, whether or not a file is there yet.
std::filesystem::path end_of_links(std::filesystem::path path) {
  constexpr int max_links = 40;
  std::error_code error;
  for (int count = 0; count < max_links; ++count) {
    const auto next = std::filesystem::read_symlink(path, error);
    if (error) break;
    path = path.parent_path() / next;
  }
  return path;
}

std::string system_temporary_folder() {
  const char* folder = std::getenv("TMPDIR");
  return folder != nullptr && *folder != '\0' ? folder : "/tmp";
}

void write_to_descriptor(int descriptor, std::string_view bytes, const std::string& name) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) throw_file_error(name, "write", errno);
    if (count > 0) bytes.remove_prefix(static_cast<std::size_t>(count));
  }
}

/// Calls `consume` with each block that is left to read.
template <class Consume>
void for_each_file_block(int descriptor, const std::string& name, Consume consume) {
  std::vector<char> block(file_block_size);
  while (true) {
    const ssize_t count = read(descriptor, block.data(), block.size());
    if (count == 0) return;
    if (count < 0 && errno != EINTR) throw_file_error(name, "read", errno);
    if (count > 0) consume(std::string_view(block.data(), static_cast<std::size_t>(count)));
  }
}

void claim_standard_input(const std::string& name) {
  static std::atomic<bool> claimed = false;
  if (isatty(STDIN_FILENO) != 0) {
    throw InputError({name}, "no input was named, and standard input is a terminal",
                     "name a file, or pipe one in");
  }
  if (claimed.exchange(true)) {
    throw InputError({name}, "standard input can be read only once",
                     "use - for one input, and name files for the others");
  }
}

}  // namespace

bool is_standard_stream(std::string_view path) { return path.empty() || path == "-"; }

bool is_standard_output(std::string_view path) {
  return is_standard_stream(path) || path == "/dev/stdout" || path == "/dev/fd/1" ||
         path == "/proc/self/fd/1";
}

bool is_same_file(const std::string& a, const std::string& b) {
  namespace fs = std::filesystem;
  if (is_standard_stream(a) || is_standard_stream(b)) return false;
  std::error_code error;
  if (fs::exists(a, error)) return fs::is_regular_file(a, error) && fs::equivalent(a, b, error);
  const std::string place = place_of_file(a);
  return !place.empty() && place == place_of_file(b);
}

bool is_regular_file(const std::string& path) {
  std::error_code error;
  return !is_standard_output(path) && std::filesystem::is_regular_file(path, error);
}

std::string place_of_file(const std::string& path) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (fs::exists(path, error) && !is_regular_file(path)) return {};
  return fs::weakly_canonical(fs::absolute(end_of_links(path), error), error);
}

std::string file_start(const std::string& path, std::size_t size) {
  if (!is_regular_file(path)) return {};
  std::string start(size, '\0');
  std::ifstream file(path, std::ios::binary);
  start.resize(file.read(start.data(), static_cast<std::streamsize>(size)).gcount());
  return start;
}

std::optional<std::uint64_t> hash_regular_file(const std::string& path) {
  if (!file_start(path, 1).empty()) note_input(path);
  return hash_output_file(path);
}

std::optional<std::uint64_t> hash_output_file(const std::string& path) {
  if (file_start(path, 1).empty()) return std::nullopt;
  // Blocks are read, not mapped, so that a large file takes no memory.
  std::ifstream file(path, std::ios::binary);
  std::string block(file_block_size, '\0');
  std::uint64_t hash = 0;
  while (file.read(block.data(), std::ssize(block)).gcount() > 0)
    hash = hash_bytes(block.data(), file.gcount(), hash);
  if (file.bad()) throw_file_error(path, "read", EIO);
  return hash;
}

std::string backup_path_for_content(const std::string& path) {
  const std::string stem = end_of_links(path).string() + ".bak";
  const std::optional<std::uint64_t> content = hash_output_file(path);
  std::string backup = stem;
  for (int number = 2; is_regular_file(backup); ++number) {
    if (hash_output_file(backup) == content) return backup;
    backup = stem + std::to_string(number);
  }
  return unused_backup_path(path);
}

std::string unused_backup_path(const std::string& path) {
  const std::string stem = end_of_links(path).string() + ".bak";
  std::string backup = stem;
  std::error_code error;
  for (int number = 2; exists(std::filesystem::symlink_status(backup, error)); ++number)
    backup = stem + std::to_string(number);
  return backup;
}

void throw_file_error(const std::string& name, std::string_view action, int error_number) {
  std::string reason = std::generic_category().message(error_number);
  if (reason[0] >= 'A' && reason[0] <= 'Z') reason[0] = static_cast<char>(reason[0] - 'A' + 'a');
  const std::string cause = fmt::format("cannot {} it: {}", action, reason);
  switch (error_number) {
    case ENOENT:
    case ENOTDIR:
      throw InputError({name}, cause, missing_path_remedy(name));
    case EACCES:
    case EPERM:
    case EROFS:
      throw InputError({name}, cause, "check the permissions of the file and its folder");
    case EISDIR:
      throw InputError({name}, "this is a folder, not a file", "name a file inside it");
    case EBADF:
    case EINVAL:
    case ELOOP:
    case ENAMETOOLONG:
    case ENXIO:
      throw InputError({name}, cause, "check the path");
    case ENOSPC:
    case EDQUOT:
    case EFBIG:
      throw MachineError({name}, cause, "free some space, or write to another disk");
    default:
      throw MachineError({name}, cause, "");
  }
}

Input::Input(const std::string& path, std::size_t max_size) : Input(path, max_size, Role::plain) {}

Input::Input(const std::string& path, std::size_t max_size, Role role)
    : name_(is_standard_stream(path) ? "<stdin>" : path), max_size_(max_size) {
  const bool needs_path = role == Role::named;
  if (role != Role::output) note_input(path);
  if (is_standard_stream(path)) {
    claim_standard_input(name_);
    needs_path ? spool(STDIN_FILENO) : map_or_read(STDIN_FILENO);
    if (size_ > 0) return;
    throw InputError({name_}, "standard input is empty",
                     "name a file, or see why the command before this one wrote nothing");
  }
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NOCTTY);
  if (descriptor < 0) throw_file_error(name_, "read", errno);
  const ScopedDescriptor scope{descriptor};
  if (isatty(descriptor) != 0) throw InputError({name_}, "this is a terminal", "name a file");
  std::error_code error;
  needs_path&& std::filesystem::is_fifo(path, error) ? spool(descriptor) : map_or_read(descriptor);
  if (size_ == 0) throw InputError({name_}, "the file is empty", "save or copy it again");
  if (std::filesystem::is_regular_file(path, error)) path_ = path;
}

void Input::spool(int descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0 || S_ISCHR(status.st_mode)) return;
  spool_ = Output::scratch();
  for_each_file_block(descriptor, name_, [&](std::string_view block) { spool_->write(block); });
  path_ = spool_->temporary_path();
  const ScopedDescriptor copy{open(path_.c_str(), O_RDONLY | O_CLOEXEC)};
  map_or_read(copy.number);
}

void Input::map_or_read(int descriptor) {
  struct stat status{};
  if (fstat(descriptor, &status) != 0) throw_file_error(name_, "read", errno);
  if (S_ISDIR(status.st_mode)) throw_file_error(name_, "read", EISDIR);
  // A device holds no file, and one such as /dev/zero never ends.
  if (S_ISCHR(status.st_mode)) return;
  if (S_ISREG(status.st_mode) && status.st_size > 0 && lseek(descriptor, 0, SEEK_CUR) == 0) {
    const auto size = static_cast<std::size_t>(status.st_size);
    check_size(size);
    void* memory = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (memory != MAP_FAILED) {
      data_.reset(static_cast<char*>(memory), [size](char* start) { munmap(start, size); });
      size_ = size;
      return;
    }
    if (errno == ENOMEM) throw_file_error(name_, "read", errno);
  }
  read_stream(descriptor);
}

void Input::read_stream(int descriptor) {
  // realloc grows a large block by moving its pages, so there are never two copies.
  const auto content = std::make_shared<std::unique_ptr<char, void (*)(void*)>>(nullptr, std::free);
  std::size_t capacity = 0;
  for_each_file_block(descriptor, name_, [&](std::string_view block) {
    check_size(size_ + block.size());
    if (size_ + block.size() > capacity) {
      capacity += capacity / 4 + file_block_size;
      char* old = content->release();
      auto* grown = static_cast<char*>(std::realloc(old, capacity));
      content->reset(grown != nullptr ? grown : old);
      if (grown == nullptr) throw_file_error(name_, "read", ENOMEM);
    }
    size_ += block.copy(content->get() + size_, block.size());
  });
  data_ = std::shared_ptr<const char>(content, content->get());
}

void Input::check_size(std::size_t size) const {
  if (size <= max_size_) return;
  throw InputError({name_}, fmt::format("the file is past the limit of {} bytes", max_size_),
                   "check that it is the right file; if it is, make it smaller or split it");
}

Output::Output(const std::string& path, Content content) : claim_(path), name_(path) {
  if (is_standard_output(path)) {
    name_ = "<stdout>";
    if (content == Content::binary && isatty(STDOUT_FILENO) != 0) {
      throw InputError({}, "no output was named, and standard output is a terminal",
                       "add -o FILE, or pipe the data to another command");
    }
    is_stream_ = true;
    create_temporary(system_temporary_folder());
    return;
  }
  struct stat status{};
  const bool exists = stat(path.c_str(), &status) == 0;
  if (!exists && errno != ENOENT) throw_file_error(name_, "write", errno);
  if (S_ISDIR(status.st_mode) || path.back() == '/') throw_file_error(name_, "write", EISDIR);
  if (exists && access(path.c_str(), W_OK) != 0) throw_file_error(name_, "write", errno);

  is_stream_ = exists && !S_ISREG(status.st_mode);
  if (is_stream_) {
    target_ = path;
    create_temporary(system_temporary_folder());
    return;
  }
  const std::filesystem::path target = end_of_links(path);
  target_ = target.string();
  create_temporary(target.has_parent_path() ? target.parent_path().string() : ".");
  // Writing in place would keep the permissions. Owner access stays, for writers that go by name.
  if (exists) fchmod(descriptor_, (status.st_mode & ACCESSPERMS) | S_IRUSR | S_IWUSR);
}

Output::~Output() {
  if (descriptor_ >= 0) close(descriptor_);
  unlink(temporary_path_.c_str());
  replace_live_temporary(temporary_path_.c_str(), nullptr);
}

void Output::create_temporary(const std::string& folder) {
  static std::atomic<unsigned> serial = 0;
  const mode_t mode = is_stream_ ? S_IRUSR | S_IWUSR : DEFFILEMODE;
  // Machines that share a folder may share a process id too.
  std::array<char, 64> host{};
  gethostname(host.data(), host.size() - 1);
  do {
    temporary_path_ = fmt::format("{}/.kiln-{}-{}-{}.tmp", folder, host.data(), getpid(), serial++);
    descriptor_ = open(temporary_path_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  } while (descriptor_ < 0 && errno == EEXIST);
  if (descriptor_ < 0 && is_stream_) {
    throw MachineError({folder},
                       "cannot make a temporary file: " + std::generic_category().message(errno),
                       "set TMPDIR to a folder that can be written");
  }
  if (descriptor_ < 0) throw_file_error(name_, "write", errno);
  replace_live_temporary(nullptr, temporary_path_.c_str());
}

void Output::write(std::string_view bytes) {
  write_to_descriptor(descriptor_, bytes, is_stream_ ? temporary_path_ : name_);
}

void Output::sync() {
  if (!is_stream_ && fsync(descriptor_) != 0) throw_file_error(name_, "write", errno);
}

void Output::commit() {
  // A network file system may report a full disk only on closing.
  if (close(std::exchange(descriptor_, -1)) != 0) throw_file_error(name_, "write", errno);
  claim_.check();
  if (is_stream_) return copy_to_stream();
  if (!backup_.empty() && rename(target_.c_str(), backup_.c_str()) != 0 && errno != ENOENT)
    throw_file_error(backup_, "write", errno);
  if (rename(temporary_path_.c_str(), target_.c_str()) != 0)
    throw_file_error(name_, "write", errno);
}

void Output::copy_to_stream() {
  const int source = open(temporary_path_.c_str(), O_RDONLY | O_CLOEXEC);
  if (source < 0) throw_file_error(temporary_path_, "read", errno);
  const ScopedDescriptor source_scope{source};
  unlink(temporary_path_.c_str());

  const int sink =
      target_.empty() ? dup(STDOUT_FILENO) : open(target_.c_str(), O_WRONLY | O_CLOEXEC | O_NOCTTY);
  if (sink < 0) throw_file_error(name_, "write", errno);
  const ScopedDescriptor sink_scope{sink};
  for_each_file_block(source, temporary_path_,
                      [&](std::string_view block) { write_to_descriptor(sink, block, name_); });
}

void remove_temporary_files() noexcept {
  for (const auto& slot : live_temporary_files) {
    if (const char* path = slot.load()) unlink(path);
  }
}

}  // namespace kiln
