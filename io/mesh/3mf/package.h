// The parts of a 3MF file, which is a ZIP archive of XML and images. Damage throws InputError.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct zip;

namespace kiln {

/// A start tag. It lasts only for the call that it is given to.
struct XmlTag {
  /// The URI for which a prefix stands; empty if it is not declared.
  using PrefixResolver = std::function<std::string_view(std::string_view)>;

  std::string_view space;  ///< The URI of its namespace.
  std::string_view name;   ///< Without a prefix, as are those of attributes.
  const char** attributes;
  const PrefixResolver& resolve_prefix;

  std::optional<std::string_view> find(std::string_view attribute) const;
  std::string_view text(std::string_view attribute) const { return find(attribute).value_or(""); }

  /// These are required, unless there is an `otherwise`.
  double number(std::string_view attribute) const;
  std::int32_t index(std::string_view attribute, std::optional<std::int32_t> otherwise = {}) const;
};

/// Parts are named as the file names them: in any case, with or without URL escapes and a slash.
class Package3mf {
 public:
  /// `bytes` must outlive it.
  Package3mf(std::string_view bytes, std::string path);

  /// The number of a part, or -1 if it is not there.
  std::int64_t find(std::string_view part) const;

  std::string read(std::string_view part);

  /// Streams a part, since that of a large mesh would take gigabytes as a tree. An InputError from
  /// `visit` gains the part's name and the line.
  void read_xml(std::string_view part, const std::function<void(const XmlTag&)>& visit);

  [[noreturn]] void fail(const std::string& cause,
                         const std::string& remedy = "copy or export it again") const;

 private:
  void read_blocks(std::string_view part, const std::function<void(std::string_view)>& take);

  std::string path_;
  std::shared_ptr<zip> archive_;
  std::int64_t unpacked_bytes_ = 0;
};

}  // namespace kiln
