// A model part of a 3MF file: the core format, with its materials and production extensions.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "io/mesh/3mf/package.h"
#include "io/mesh/mesh_instance.h"

namespace kiln {

/// A build item or a component.
struct Reference3mf {
  std::string part;  ///< Empty for the part that it stands in.
  std::int32_t object = 0;
  AffineTransform transform;
};

struct Triangle3mf {
  Triangle corners{};
  std::int32_t group = -1;  ///< The id of a group of properties, or -1.
  std::array<std::int32_t, 3> properties{};
};

struct Object3mf {
  bool is_support = false;
  bool has_slices = false;
  std::vector<Vec3d> vertices;
  std::vector<Triangle3mf> triangles;
  std::vector<Reference3mf> components;
};

/// Base materials, colours, or the UVs of a texture.
struct PropertyGroup3mf {
  std::vector<SurfaceMaterial> colors;
  std::vector<std::array<float, 2>> uvs;
  std::int32_t texture = -1;  ///< An id.
};

/// The maps go by id.
struct Model3mf {
  double unit = 0;  ///< [m]
  std::map<std::int32_t, Object3mf> objects;
  std::map<std::int32_t, PropertyGroup3mf> groups;
  std::map<std::int32_t, std::string> texture_parts;
  std::vector<Reference3mf> build;
};

/// Triangles name vertices that are there. No id is checked.
Model3mf read_3mf_model(Package3mf& package, std::string_view part);

}  // namespace kiln
