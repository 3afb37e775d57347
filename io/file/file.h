// Reading a user's file or pipe, and writing one so that a failed run never replaces it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "io/file/file_ledger.h"

namespace kiln {

/// Whether `path` is empty or "-", which name standard input or output.
bool is_standard_stream(std::string_view path);

/// Whether an Output of `path` goes to standard output, as "/dev/stdout" also does.
bool is_standard_output(std::string_view path);

/// Whether two paths name one regular file, or would once it is written.
bool is_same_file(const std::string& a, const std::string& b);

/// Follows links. A standard stream is no regular file.
bool is_regular_file(const std::string& path);

/// The canonical path at which writing `path` leaves a regular file. Empty for a device or a FIFO.
std::string place_of_file(const std::string& path);

/// Up to `size` bytes. Empty for what is no regular file, or cannot be read.
std::string file_start(const std::string& path, std::size_t size = 256);

/// Hashes an input's content. Nothing for what is no regular file, is empty or cannot be read.
std::optional<std::uint64_t> hash_regular_file(const std::string& path);

/// The same for what an output holds now, which the command is still free to replace.
std::optional<std::uint64_t> hash_output_file(const std::string& path);

/// The backup of `path` that has its bytes, or else the unused one.
std::string backup_path_for_content(const std::string& path);

/// "PATH.bak", or if that is taken "PATH.bak2" and so on. No pattern such as *.h5 matches it.
std::string unused_backup_path(const std::string& path);

/// Throws the failure `error_number` (an errno) of an `action` such as "write": an InputError when
/// the path is at fault, otherwise a MachineError.
[[noreturn]] void throw_file_error(const std::string& name, std::string_view action,
                                   int error_number);

class Output;

/// The whole content of a file or of standard input. Copies share the bytes. No Output of the same
/// command may replace the file: see file_ledger.h.
class Input {
 public:
  /// Throws InputError when the input is missing, unreadable, empty, a folder or a terminal, or
  /// when standard input was read before, or when it is longer than `max_size` bytes.
  explicit Input(const std::string& path, std::size_t max_size = SIZE_MAX);
  /// The same, but what has no path is copied to a temporary file, so that it takes no memory.
  static Input with_path(const std::string& path) { return {path, SIZE_MAX, Role::named}; }
  /// What an output holds now, which the command is still free to replace.
  static Input of_output(const std::string& path) { return {path, SIZE_MAX, Role::output}; }

  /// For messages: the path as it was given, or "<stdin>".
  const std::string& name() const { return name_; }

  /// A path that can be opened again for the same bytes. Empty for standard input and pipes.
  const std::string& path() const { return path_; }

  /// Never empty, and not terminated by a zero. Files are mapped, so unread parts cost nothing.
  std::string_view bytes() const { return {data_.get(), size_}; }

 private:
  enum class Role : std::uint8_t { plain, named, output };

  Input(const std::string& path, std::size_t max_size, Role role);
  void spool(int descriptor);
  void map_or_read(int descriptor);
  void read_stream(int descriptor);
  void check_size(std::size_t size) const;

  std::string name_;
  std::string path_;
  std::shared_ptr<const char> data_;
  std::size_t size_ = 0;
  std::size_t max_size_;
  std::shared_ptr<Output> spool_;
};

/// A file that appears whole on commit(), or not at all.
///
/// Data goes to a temporary file. For a regular file that lies beside the target (at the far end of
/// any links) and is renamed over it. Standard output, devices and FIFOs are sent a copy instead.
/// Construct it before the work, so that a bad path fails at once.
class Output {
 public:
  enum class Content { binary, text };

  /// Throws InputError when the target is a folder, an input or another output, cannot be written,
  /// or is a terminal and the content is binary.
  explicit Output(const std::string& path, Content content = Content::binary);
  /// A file in the temporary folder that is never committed.
  static std::unique_ptr<Output> scratch() { return std::make_unique<Output>("/dev/null"); }
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;
  ~Output();

  /// For messages: the path as it was given, or "<stdout>".
  const std::string& name() const { return name_; }

  /// Whether the target is standard output, a device or a FIFO, so that nothing can lie beside it.
  bool is_stream() const { return is_stream_; }

  /// An existing, empty file, for a library that writes by name. Close it before commit().
  const std::string& temporary_path() const { return temporary_path_; }

  /// Appends, unbuffered. Throws MachineError when the disk is full.
  void write(std::string_view bytes);

  /// Waits until the data is on the disk. Call it before commit() if the only other copy then goes.
  void sync();

  /// Has commit() rename the file that it replaces to `path`, unless that is empty.
  void keep_replaced_as(std::string path) { backup_ = std::move(path); }

  void commit();

 private:
  void create_temporary(const std::string& folder);
  void copy_to_stream();

  OutputClaim claim_;
  std::string name_;
  std::string backup_;
  std::string target_;  ///< Empty for standard output.
  std::string temporary_path_;
  bool is_stream_ = false;
  int descriptor_ = -1;
};

/// Removes the temporary file of every uncommitted Output. Safe in a signal handler.
void remove_temporary_files() noexcept;

}  // namespace kiln
