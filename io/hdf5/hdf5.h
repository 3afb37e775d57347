// The part of HDF5 that kiln's files use, with handles that close themselves. A failed read throws
// InputError and a failed write MachineError, both naming the user's file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace kiln {

using Extents = std::vector<std::int64_t>;

/// An extent that a reader leaves open.
inline constexpr std::int64_t any_extent = -1;

struct Hdf5Type {
  enum Kind : std::uint8_t { signed_integer, unsigned_integer, real, text };

  Kind kind = real;
  std::size_t size = 4;  ///< Bytes. Text is UTF-8, padded with zeros.

  bool operator==(const Hdf5Type&) const = default;

  template <class T>
  static constexpr Hdf5Type of() {
    static_assert(std::is_arithmetic_v<T>);
    if (std::is_floating_point_v<T>) return {real, sizeof(T)};
    return {std::is_signed_v<T> ? signed_integer : unsigned_integer, sizeof(T)};
  }
};

/// A file, group or dataset. Copies share the handle.
class Hdf5Object {
 public:
  /// The name of the file in messages.
  const std::string& label() const { return label_; }

  void set_text(const std::string& attribute, const std::string& value) const;
  void set_number(const std::string& attribute, Hdf5Type type, const void* value) const;
  template <class T>
  void set_number(const std::string& attribute, T value) const {
    set_number(attribute, Hdf5Type::of<T>(), &value);
  }

  bool has_attribute(const std::string& attribute) const;
  /// Whether the attribute is there, and is one text.
  bool has_text(const std::string& attribute) const;
  std::vector<std::string> attributes() const;
  /// Empty if the attribute is absent.
  std::string text(const std::string& attribute) const;
  void read_number(const std::string& attribute, Hdf5Type type, void* value) const;
  template <class T>
  T number(const std::string& attribute) const {
    T value{};
    read_number(attribute, Hdf5Type::of<T>(), &value);
    return value;
  }

  /// Throws InputError: this object, or `child` of it, is not as the format says.
  [[noreturn]] void refuse(const std::string& child, const std::string& problem) const;

 protected:
  friend class Hdf5Group;
  using Handle = std::shared_ptr<const std::int64_t>;

  Hdf5Object(Handle handle, std::string label, std::string path);
  std::int64_t id() const { return *handle_; }
  std::string path_to(const std::string& child) const;
  std::int64_t check_read(std::int64_t result, const std::string& child = {}) const;
  std::int64_t check_write(std::int64_t result) const;
  void close_written();

 private:
  Handle handle_;
  std::string label_;
  std::string path_;
};

/// An array whose first axis counts rows.
class Hdf5Dataset : public Hdf5Object {
 public:
  Hdf5Type type() const { return type_; }
  const Extents& extents() const { return extents_; }
  std::int64_t rows() const { return extents_.empty() ? 1 : extents_[0]; }
  std::size_t row_elements() const;
  /// How many rows are stored together; 0 if the dataset is not chunked.
  std::int64_t chunk_rows() const { return chunk_rows_; }
  bool compressed() const { return compressed_; }

  /// Refuses to hold so many things of that size at once. Compression lets a small file claim much.
  void require_room(std::int64_t count, std::size_t size) const;

  /// Converts to `type`. Without `checked`, data that fails its checksum is read as it is.
  void read_rows(std::int64_t first, std::int64_t count, Hdf5Type type, void* rows,
                 bool checked = true) const;
  /// The same for any box within the dataset.
  void read_block(const Extents& start, const Extents& size, Hdf5Type type, void* block,
                  bool checked = true) const;
  std::vector<std::string> read_texts(std::int64_t first, std::int64_t count) const;

  /// Changes how many rows a growing dataset has.
  void resize(std::int64_t rows);
  /// Stores a chunk that has already been through the dataset's filters.
  void write_chunk(std::int64_t first_row, std::span<const std::byte> encoded) const;

 private:
  friend class Hdf5Group;
  Hdf5Dataset(Handle handle, std::string label, std::string path);

  Hdf5Type type_;
  Extents extents_;
  std::int64_t chunk_rows_ = 0;
  bool compressed_ = false;
};

/// Paths are relative to the group. Writing makes the groups on the way.
class Hdf5Group : public Hdf5Object {
 public:
  bool has(const std::string& path) const;
  bool has_group(const std::string& path) const;
  Hdf5Group group(const std::string& path) const;
  /// Sorted by name.
  std::vector<std::string> children() const;
  Hdf5Dataset dataset(const std::string& path) const;
  /// Refuses a dataset of another shape.
  Hdf5Dataset dataset(const std::string& path, const Extents& expected) const;

  /// Reads a dataset of `Scalar` whole, as items that are each one row.
  template <class Scalar, class Item = Scalar>
  std::vector<Item> read(const std::string& path, const Extents& expected = {any_extent}) const {
    const Hdf5Dataset source = dataset(path, expected);
    if (source.row_elements() * sizeof(Scalar) != sizeof(Item)) refuse(path, "has the wrong shape");
    source.require_room(source.rows(), sizeof(Item));
    std::vector<Item> items(static_cast<std::size_t>(source.rows()));
    source.read_rows(0, source.rows(), Hdf5Type::of<Scalar>(), items.data());
    return items;
  }
  std::vector<std::string> read_texts(const std::string& path,
                                      std::int64_t count = any_extent) const;
  std::string read_text(const std::string& path) const;
  /// Reads the offsets that divide `rows` rows among `items` items, and checks that they do.
  std::vector<std::int64_t> read_offsets(const std::string& path, std::int64_t items,
                                         std::int64_t rows) const;

  Hdf5Group create_group(const std::string& path) const;
  /// A checksummed dataset of one chunk, for Hdf5Appender to fill. One that grows gains more.
  Hdf5Dataset create_dataset(const std::string& path, Hdf5Type type, const Extents& extents,
                             bool compress = false, bool grows = false) const;
  Hdf5Dataset write_bytes(const std::string& path, Hdf5Type type, const Extents& extents,
                          std::span<const std::byte> bytes) const;
  /// Writes one row of `Scalar`, of shape `row`, for each item.
  template <class Scalar, class Item>
  Hdf5Dataset write(const std::string& path, const std::vector<Item>& items, Extents row = {},
                    const std::string& units = {}) const {
    row.insert(row.begin(), static_cast<std::int64_t>(items.size()));
    Hdf5Dataset made =
        write_bytes(path, Hdf5Type::of<Scalar>(), row, std::as_bytes(std::span(items)));
    if (!units.empty()) made.set_text("units", units);
    return made;
  }
  Hdf5Dataset write_texts(const std::string& path, const std::vector<std::string>& texts) const;
  void write_text(const std::string& path, const std::string& text) const;

 protected:
  using Hdf5Object::Hdf5Object;
};

class Hdf5File : public Hdf5Group {
 public:
  static Hdf5File open(const std::string& path, const std::string& label);
  static Hdf5File open_image(std::span<const std::byte> image, const std::string& label);
  /// The same calls give the same bytes: no time is stored.
  static Hdf5File create(const std::string& path, const std::string& label);

  /// The bytes of a file that `fill` writes in memory.
  static std::vector<std::byte> make_image(const std::function<void(const Hdf5Group&)>& fill);

  /// Ends writing. Every other handle into the file must be gone.
  void close() { close_written(); }

 private:
  using Hdf5Group::Hdf5Group;
};

}  // namespace kiln
