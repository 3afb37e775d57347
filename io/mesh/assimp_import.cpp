#include "io/mesh/assimp_import.h"

#include <assimp/MemoryIOWrapper.h>
#include <assimp/config.h>

#include <assimp/DefaultLogger.hpp>
#include <assimp/Importer.hpp>
#include <map>

#include "io/mesh/child_process.h"
#include "io/mesh/plain_forms.h"
#include "io/mesh/side_files.h"

namespace kiln {
namespace {

/// Shows Assimp some bytes under each name, and the files beside the mesh under others.
class AssimpFiles final : public Assimp::IOSystem {
 public:
  AssimpFiles(std::map<std::string, std::string_view> shown, const std::string& path, Soup& soup)
      : shown_(std::move(shown)), path_(path), soup_(soup) {}

  bool Exists(const char* name) const override {
    return shown_.contains(name) || open_side_file(path_, name, soup_).has_value();
  }
  char getOsSeparator() const override { return '/'; }

  Assimp::IOStream* Open(const char* name, const char* /*mode*/) override {
    if (shown_.contains(name)) return stream_of(shown_[name]);
    std::optional<Input> file = open_side_file(path_, name, soup_);
    if (!file) {
      if (missing_.empty()) missing_ = name;
      return nullptr;
    }
    allow_child_input(file->bytes().size());
    return stream_of(opened_.emplace_back(std::move(*file)).bytes());
  }
  void Close(Assimp::IOStream* stream) override { delete stream; }

  const std::string& missing() const { return missing_; }

 private:
  static Assimp::IOStream* stream_of(std::string_view bytes) {
    return new Assimp::MemoryIOStream(reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                      bytes.size());
  }

  std::map<std::string, std::string_view> shown_;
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
  MemoryFiles plain;
  if (format == "dae") plain = plain_collada(bytes, soup);
  if (format == "gltf" || format == "glb") plain = plain_gltf(bytes, path, soup);
  // The extension tells Assimp the real format.
  const std::string name = plain.contains("mesh.gltf") ? "mesh.gltf" : "mesh." + format;
  std::map<std::string, std::string_view> shown(plain.begin(), plain.end());
  shown.try_emplace(name, bytes);
  // Assimp owns and frees both of these.
  auto* log = new AssimpLossLog;
  auto* files = new AssimpFiles(std::move(shown), path, soup);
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
