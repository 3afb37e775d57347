// Cooking and fracture. The options are those of `kiln cook` and `kiln fracture`.
#pragma once

#include <kiln/export.h>
#include <kiln/math.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace kiln::api {

struct CookOptions {
  std::optional<double> unit;  ///< Metres per unit, in place of what the file declares.
  std::optional<char> up;      ///< 'x', 'y' or 'z', likewise.
  double scale = 1;
  std::optional<double> fit;  ///< The length of the bounding box's longest side.
  bool center = false;
  Vec3 translate;
  double weld = 1e-5;
  bool solidify = false;
  int simplify = 0;  ///< The most triangles to keep; 0 keeps all.
  int hulls = 1;
  int hull_vertices = 64;
  std::optional<double> tets;  ///< The size of a tetrahedron.
};

struct FractureOptions {
  enum class Pattern : std::uint8_t { voronoi, slice, radial, cutout };

  Pattern pattern = Pattern::voronoi;
  std::vector<int> chunks{50};  ///< At each level of the hierarchy.
  std::array<int, 3> slices{2, 2, 2};
  std::uint64_t seed = 0;
  std::optional<Vec3> impact;  ///< Voronoi sites cluster around it; radial cracks start from it.
  std::vector<Vec3> sites;     ///< In place of the first level's random ones.
};

struct Chunk {
  int parent = -1;  ///< Chunk 0 is the whole.
  bool support = false;
  Mass mass;
  Mesh mesh;
};

struct Bond {
  std::array<int, 2> chunks{};
  double area = 0;
  Vec3 normal;  ///< From the first chunk to the second.
  Vec3 centroid;
};

/// Immutable, and cheap to copy.
class KILN_EXPORT Asset {
 public:
  /// Reads what `kiln cook` or `kiln fracture` wrote.
  static Asset load(const std::string& path);
  /// From a file in any format that `kiln cook` reads.
  static Asset cook(const std::string& mesh_path, const CookOptions& options = {});
  static Asset cook(const Mesh& mesh, const CookOptions& options = {});

  [[nodiscard]] Asset fracture(const FractureOptions& options = {}) const;
  /// A failure leaves an existing file as it was.
  void save(const std::string& path) const;

  Mesh mesh() const;
  /// None if the mesh is open.
  std::optional<Mass> mass() const;
  /// The vertices of each convex hull.
  std::vector<std::vector<Vec3>> hulls() const;
  std::vector<Chunk> chunks() const;
  std::vector<Bond> bonds() const;
  /// Of the call that made it.
  const std::vector<std::string>& warnings() const;

  /// For kiln's own use.
  struct Data;
  const std::shared_ptr<const Data>& data() const { return data_; }

 private:
  explicit Asset(std::shared_ptr<const Data> data);

  std::shared_ptr<const Data> data_;
};

}  // namespace kiln::api
