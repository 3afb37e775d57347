#include "io/mesh/assimp_import.h"

#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>

#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>

#include "io/mesh/plain_collada.h"
#include "io/mesh/side_files.h"

namespace kiln {
namespace {

/// Shows Assimp the mesh under one name, and the files beside the mesh under others.
class AssimpFiles final : public Assimp::IOSystem {
 public:
  AssimpFiles(std::string name, std::string_view bytes, const std::string& path, Soup& soup)
      : name_(std::move(name)), bytes_(bytes), path_(path), soup_(soup) {}

  bool Exists(const char* name) const override {
    return name == name_ || open_side_file(path_, name, soup_).has_value();
  }
  char getOsSeparator() const override { return '/'; }

  Assimp::IOStream* Open(const char* name, const char* /*mode*/) override {
    if (name == name_) return stream_of(bytes_);
    std::optional<Input> file = open_buffer_file(path_, name, soup_);
    if (!file) {
      if (missing_.empty()) missing_ = name;
      return nullptr;
    }
    return stream_of(opened_.emplace_back(std::move(*file)).bytes());
  }
  void Close(Assimp::IOStream* stream) override { delete stream; }

  const std::string& missing() const { return missing_; }

 private:
  static Assimp::IOStream* stream_of(std::string_view bytes) {
    return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                      bytes.size());
  }

  std::string name_;
  std::string_view bytes_;
  const std::string& path_;
  Soup& soup_;
  std::vector<Input> opened_;
  std::string missing_;
};

/// Assimp drops faces and geometry that it cannot resolve, and only logs that.
class AssimpLossLog final : public Assimp::LogStream {
 public:
  void write(const char* message) override {
    const std::string_view text = message;
    if (text.find("out-of-range indices") != std::string_view::npos) {
      loss_ = "a face names a vertex that is not there";
    } else if (text.find("Unable to find geometry") != std::string_view::npos) {
      loss_ = "a node names geometry that is not there";
    }
  }
  const std::string& loss() const { return loss_; }

 private:
  std::string loss_;
};

}  // namespace

std::shared_ptr<const aiScene> load_assimp_scene(std::string_view bytes, const std::string& path,
                                                 const std::string& format, Soup& soup) {
  const std::string plain = format == "dae" ? plain_collada(bytes, soup) : "";
  const std::string name = "mesh." + format;  // The extension tells Assimp the real format.
  // Assimp owns and frees both of these.
  auto* log = new AssimpLossLog;
  auto* files = new AssimpFiles(name, format == "dae" ? plain : bytes, path, soup);
  Assimp::DefaultLogger::create("", Assimp::Logger::NORMAL, 0)
      ->attachStream(log, Assimp::Logger::Warn | Assimp::Logger::Err);
  const auto importer = std::make_shared<Assimp::Importer>();
  importer->SetIOHandler(files);
  importer->SetPropertyBool(AI_CONFIG_IMPORT_NO_SKELETON_MESHES, true);
  importer->SetPropertyBool(AI_CONFIG_IMPORT_FBX_READ_ANIMATIONS, false);
  const aiScene* scene = importer->ReadFile(name, 0);
  if (scene == nullptr && !files->missing().empty()) throw_missing_data(path, files->missing());
  const std::string reason = scene == nullptr ? importer->GetErrorString() : log->loss();
  if (reason.find("bad_alloc") != std::string::npos) throw std::bad_alloc();
  if (scene == nullptr || !reason.empty()) throw_unreadable_as(path, format, reason);
  return {importer, scene};
}

}  // namespace kiln
