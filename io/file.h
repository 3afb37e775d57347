// Reading a user's file or pipe, and writing one so that a failed run never replaces it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

namespace kiln {

/// Whether `path` is empty or "-", which name standard input or output.
bool is_standard_stream(std::string_view path);

/// Whether an Output of `path` goes to standard output, as "/dev/stdout" also does.
bool is_standard_output(std::string_view path);

/// Whether two paths name one regular file, or would once it is written.
bool is_same_file(const std::string& a, const std::string& b);

/// Throws the failure `error_number` (an errno) of an `action` such as "write": an InputError when
/// the path is at fault, otherwise a MachineError.
[[noreturn]] void throw_file_error(const std::string& name, std::string_view action,
                                   int error_number);

class Output;

/// The whole content of a file or of standard input. Copies share the bytes.
class Input {
 public:
  /// Throws InputError when the input is missing, unreadable, empty, a folder or a terminal, or
  /// when standard input was read before, or when it is longer than `max_size` bytes.
  explicit Input(const std::string& path, std::size_t max_size = SIZE_MAX);
  /// The same, but what has no path is copied to a temporary file, so that it takes no memory.
  static Input with_path(const std::string& path) { return {path, SIZE_MAX, true}; }

  /// For messages: the path as it was given, or "<stdin>".
  const std::string& name() const { return name_; }

  /// A path that can be opened again for the same bytes. Empty for standard input and pipes.
  const std::string& path() const { return path_; }

  /// Never empty, and not terminated by a zero. Files are mapped, so unread parts cost nothing.
  std::string_view bytes() const { return {data_.get(), size_}; }

 private:
  Input(const std::string& path, std::size_t max_size, bool needs_path);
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

  /// Throws InputError when the target is a folder, cannot be written, or is a terminal and the
  /// content is binary.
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

  void commit();

 private:
  void create_temporary(const std::string& folder);
  void copy_to_stream();

  std::string name_;
  std::string target_;  ///< Empty for standard output.
  std::string temporary_path_;
  bool is_stream_ = false;
  int descriptor_ = -1;
};

/// Removes the temporary file of every uncommitted Output. Safe in a signal handler.
void remove_temporary_files() noexcept;

}  // namespace kiln
