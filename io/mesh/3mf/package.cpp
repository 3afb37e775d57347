#include "io/mesh/3mf/package.h"

#include <expat.h>
#include <fmt/core.h>
#include <zip.h>

#include <algorithm>
#include <cmath>
#include <exception>
#include <vector>

#include "core/error.h"
#include "io/file/child_process.h"
#include "io/mesh/limits.h"
#include "io/mesh/side_files.h"
#include "io/text/text_cursor.h"

namespace kiln {
namespace {

std::string_view local_xml_name(std::string_view name) { return name.substr(name.find(':') + 1); }

[[noreturn]] void throw_bad_attribute(const XmlTag& tag, std::string_view attribute,
                                      std::string_view expected) {
  const std::optional<std::string_view> value = tag.find(attribute);
  throw InputError(
      {},
      value ? fmt::format("{} is {}, which is not {}", attribute, quoted_word(*value), expected)
            : fmt::format("<{}> has no {}", tag.name, attribute),
      "export the model again");
}

std::optional<double> parse_attribute_number(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  return parse_mesh_number(text.substr(0, text.find_last_not_of(' ') + 1));
}

/// Gives start tags to a function. Exceptions cannot pass through Expat, so they are carried round.
/// Prefixes are resolved here, as Expat refuses undeclared ones, which 3MF's own samples have.
class XmlStream {
 public:
  explicit XmlStream(const std::function<void(const XmlTag&)>& visit) : visit_(visit) {
    if (!parser_) throw std::bad_alloc();
    XML_SetUserData(parser_.get(), this);
    XML_SetStartElementHandler(parser_.get(), [](void* self, const char* name, const char** list) {
      static_cast<XmlStream*>(self)->start(name, list);
    });
    XML_SetEndElementHandler(parser_.get(), [](void* self, const char* /*name*/) {
      static_cast<XmlStream*>(self)->end();
    });
  }

  /// An empty block ends the text. An InputError has the line, and no file.
  void feed(std::string_view block) {
    if (XML_Parse(parser_.get(), block.data(), static_cast<int>(block.size()),
                  block.empty() ? XML_TRUE : XML_FALSE) == XML_STATUS_OK) {
      return;
    }
    if (thrown_) std::rethrow_exception(thrown_);
    throw InputError(
        {"", line()},
        fmt::format("the XML is not valid: {}", XML_ErrorString(XML_GetErrorCode(parser_.get()))),
        "export the model again");
  }

 private:
  int line() const { return static_cast<int>(XML_GetCurrentLineNumber(parser_.get())); }

  void start(std::string_view name, const char** attributes) noexcept {
    try {
      ++depth_;
      for (const char** pair = attributes; *pair != nullptr; pair += 2) {
        if (const std::string_view key = pair[0]; key == "xmlns" || key.starts_with("xmlns:"))
          bindings_.push_back({std::string(key == "xmlns" ? "" : key.substr(6)), pair[1], depth_});
      }
      const std::size_t colon = name.find(':');
      const std::string_view prefix = name.substr(0, colon == std::string_view::npos ? 0 : colon);
      visit_({resolve_prefix_(prefix), local_xml_name(name), attributes, resolve_prefix_});
      return;
    } catch (const InputError& error) {
      thrown_ = std::make_exception_ptr(InputError({"", line()}, error.cause, error.remedy));
    } catch (...) {
      thrown_ = std::current_exception();
    }
    XML_StopParser(parser_.get(), XML_FALSE);
  }

  void end() {
    --depth_;
    while (!bindings_.empty() && bindings_.back().depth > depth_) bindings_.pop_back();
  }

  struct Binding {
    std::string prefix;
    std::string uri;
    std::int64_t depth;
  };

  const std::function<void(const XmlTag&)>& visit_;
  std::unique_ptr<XML_ParserStruct, void (*)(XML_Parser)> parser_{XML_ParserCreate(nullptr),
                                                                  XML_ParserFree};
  std::vector<Binding> bindings_;
  std::int64_t depth_ = 0;
  XmlTag::PrefixResolver resolve_prefix_ = [this](std::string_view prefix) -> std::string_view {
    const auto found =
        std::ranges::find(bindings_.rbegin(), bindings_.rend(), prefix, &Binding::prefix);
    return found != bindings_.rend() ? found->uri : std::string_view();
  };
  std::exception_ptr thrown_;
};

}  // namespace

std::optional<std::string_view> XmlTag::find(std::string_view attribute) const {
  for (const char** pair = attributes; *pair != nullptr; pair += 2) {
    if (local_xml_name(pair[0]) == attribute) return pair[1];
  }
  return std::nullopt;
}

double XmlTag::number(std::string_view attribute) const {
  const std::optional<double> value = parse_attribute_number(text(attribute));
  if (!value || !std::isfinite(*value)) throw_bad_attribute(*this, attribute, "a finite number");
  return *value;
}

std::int32_t XmlTag::index(std::string_view attribute,
                           std::optional<std::int32_t> otherwise) const {
  const std::string_view given = text(attribute);
  if (given.empty() && otherwise) return *otherwise;
  const double value = parse_attribute_number(given).value_or(-1);
  if (!(value >= 0 && value <= INT32_MAX && value == std::floor(value)))
    throw_bad_attribute(*this, attribute, "an index");
  return static_cast<std::int32_t>(value);
}

Package3mf::Package3mf(std::string_view bytes, std::string path) : path_(std::move(path)) {
  zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, nullptr);
  if (source == nullptr) throw std::bad_alloc();
  zip_t* archive = zip_open_from_source(source, ZIP_RDONLY, nullptr);
  if (archive == nullptr) {
    zip_source_free(source);
    fail("the file is damaged or cut short: it is not a whole ZIP archive, as a 3MF is");
  }
  archive_.reset(archive, zip_discard);
}

void Package3mf::fail(const std::string& cause, const std::string& remedy) const {
  throw InputError({path_}, cause, remedy);
}

std::int64_t Package3mf::find(std::string_view part) const {
  if (part.starts_with('/')) part.remove_prefix(1);
  for (const std::string& name : {std::string(part), without_url_escapes(part)}) {
    for (const zip_flags_t flags : {0U, ZIP_FL_NOCASE}) {
      const std::int64_t number = zip_name_locate(archive_.get(), name.c_str(), flags);
      if (number >= 0) return number;
    }
  }
  return -1;
}

void Package3mf::read_blocks(std::string_view part,
                             const std::function<void(std::string_view)>& take) {
  const auto fail_with = [&](std::string_view reason) {
    fail(fmt::format("its part {} cannot be read: {}", quoted_word(part), reason));
  };
  const std::int64_t number = find(part);
  zip_stat_t status{};
  if (number < 0 || zip_stat_index(archive_.get(), number, 0, &status) != 0)
    fail_with("it is not there");
  unpacked_bytes_ +=
      static_cast<std::int64_t>(std::min<zip_uint64_t>(status.size, max_mesh_file_bytes + 1));
  check_mesh_limit(path_, unpacked_bytes_, max_mesh_file_bytes, "bytes once unpacked");
  allow_child_input(status.size);
  const std::unique_ptr<zip_file_t, int (*)(zip_file_t*)> file(
      zip_fopen_index(archive_.get(), number, 0), zip_fclose);
  if (!file) fail_with(zip_strerror(archive_.get()));
  std::string block(std::size_t{1} << 16, '\0');
  zip_uint64_t total = 0;
  while (const zip_int64_t count = zip_fread(file.get(), block.data(), block.size())) {
    if (count < 0) fail_with(zip_file_strerror(file.get()));
    total += count;
    if (total > status.size) fail_with("it is longer than the archive says");
    take({block.data(), static_cast<std::size_t>(count)});
  }
}

std::string Package3mf::read(std::string_view part) {
  std::string bytes;
  read_blocks(part, [&](std::string_view block) { bytes += block; });
  return bytes;
}

void Package3mf::read_xml(std::string_view part, const std::function<void(const XmlTag&)>& visit) {
  XmlStream stream(visit);
  try {
    read_blocks(part, [&](std::string_view block) { stream.feed(block); });
    stream.feed({});
  } catch (const InputError& error) {
    if (error.where.line == 0) throw;
    fail(fmt::format("in {}, line {}: {}", quoted_word(part), error.where.line, error.cause),
         error.remedy);
  }
}

}  // namespace kiln
