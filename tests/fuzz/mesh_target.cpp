// Assimp is not ours and runs in a child process, so DAE goes only as far as our pre-reader.
#include <stdexcept>

#include "io/export/writers.h"
#include "io/mesh/gltf/checked_json.h"
#include "io/mesh/mesh_file.h"
#include "io/mesh/plain_collada.h"
#include "io/mesh/readers.h"
#include "tests/fuzz/files.h"
#include "tests/fuzz/targets.h"

namespace kiln {
namespace {

void require_of_soup(bool holds) {
  if (!holds) throw std::logic_error("the reader gave a mesh that cooking cannot trust");
}

void check_soup(const Soup& soup) {
  const auto& [vertices, triangles] = soup.mesh;
  const Surface& surface = soup.surface;
  for (const Vec3d& vertex : vertices) require_of_soup(is_finite(vertex));
  for (const Triangle& triangle : triangles) {
    for (const std::int32_t corner : triangle)
      require_of_soup(corner >= 0 && corner < std::ssize(vertices));
  }
  for (const std::size_t size :
       {surface.uvs.size(), surface.normals.size(), surface.material.size()})
    require_of_soup(size == 0 || size == triangles.size());
  for (const std::int32_t material : surface.material)
    require_of_soup(material >= -1 && material < std::ssize(surface.materials));
}

/// What follows a form feed is the file "side.mtl".
void read_fuzzed_mesh(std::string_view bytes) {
  const std::string path = scratch_path("mesh");
  const auto mentions = [&](std::string_view word) {
    return bytes.find(word) != std::string_view::npos;
  };
  Soup soup;
  if (bytes.starts_with("glTF") || mentions("\"asset\"")) {
    if (read_checked_gltf(bytes, path)) check_soup(read_gltf(bytes, path));
  } else if (bytes.starts_with("PK")) {
    check_soup(read_3mf(bytes, path));
  } else if (mentions("<COLLADA")) {
    plain_collada(bytes, soup);
  } else if (!mentions("FBX")) {
    if (mentions("side.mtl")) write_scratch("side.mtl", bytes.substr(bytes.find('\f') + 1));
    check_soup(read_mesh_bytes(bytes, path));
  }
}

std::vector<std::string> mesh_seeds() {
  std::vector<std::string> seeds = project_files("tests/fuzz/seeds/meshes");
  for (std::string& bytes : project_files("tests/data/meshes")) seeds.push_back(std::move(bytes));
  const ExportModel model =
      export_model({.mesh = {{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, {{0, 1, 2}}}}, ExportPart::mesh);
  seeds.push_back(encode_ply(model, "").bytes);
  seeds.push_back(encode_glb(model).bytes);
  return seeds;
}

}  // namespace

const FuzzTarget mesh_target{"mesh", read_fuzzed_mesh, mesh_seeds};

}  // namespace kiln
