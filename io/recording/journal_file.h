// A file of checksummed records that only grows, so that a crash can cost no more than its tail.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace kiln {

inline constexpr int journal_format_version = 1;

struct JournalRecord {
  enum class Kind : std::uint64_t { header = 1, asset, segment, temporary_file };

  Kind kind = Kind::header;
  std::vector<std::byte> head;
  std::vector<std::byte> body;
  std::uint64_t next = 0;  ///< Where the record after it begins.
};

class JournalFile {
 public:
  enum class Access : std::uint8_t { read, write };
  enum class Found : std::uint8_t { record, end, damage };

  static const std::uint64_t first_record;

  /// For writing, it makes the file if need be, and throws InputError if another process is
  /// writing it or if it is some other kind of file. `name` is for messages.
  JournalFile(const std::string& path, std::string name, Access access);
  JournalFile(const JournalFile&) = delete;
  JournalFile& operator=(const JournalFile&) = delete;
  ~JournalFile();

  const std::string& name() const { return name_; }

  /// Refuses a newer version of the format.
  void check_version();
  /// A record that is cut short counts as the end.
  Found read(std::uint64_t offset, JournalRecord& record);
  /// The same after flush(), for any number of threads. Without its body a record goes unchecked.
  Found read_flushed(std::uint64_t offset, JournalRecord& record, bool with_body = true) const;

  /// Drops all from `offset` on. With 0, it starts the file again.
  void truncate(std::uint64_t offset);
  /// Returns the record's offset. Small records wait for flush().
  std::uint64_t append(JournalRecord::Kind kind, std::span<const std::byte> head,
                       std::span<const std::byte> body = {});
  void flush();
  /// Waits until the data is on the disk.
  void sync();

 private:
  void claim_for_writing();
  void read_bytes(std::uint64_t offset, std::span<std::byte> bytes) const;
  void write_bytes(std::span<const std::byte> bytes);

  std::string name_;
  int descriptor_;
  std::uint64_t size_ = 0;  ///< Not counting `waiting_`.
  std::vector<std::byte> waiting_;
};

}  // namespace kiln
