#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <filesystem>

#include "io/export/run_scene.h"
#include "io/export/writers.h"
#include "io/render/pose_reader.h"
#include "io/xml_text.h"

namespace kiln {
namespace {

constexpr std::uint8_t vtk_triangle = 5;

void append_base64(std::string& text, std::string_view bytes) {
  constexpr std::string_view digits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - at);
    std::uint32_t word = 0;
    for (std::size_t k = 0; k < count; ++k)
      word |= std::uint32_t{static_cast<std::uint8_t>(bytes[at + k])} << (16 - (8 * k));
    for (std::size_t k = 0; k < 4; ++k)
      text += k <= count ? digits[(word >> (18 - (6 * k))) & 63U] : '=';
  }
}

/// One DataArray. Its bytes begin with their own count.
class VtkArray {
 public:
  VtkArray(std::string_view name, std::string_view type, int width = 1)
      : tag_(fmt::format(R"(<DataArray Name="{}" type="{}"{} format="binary">)", name, type,
                         width > 1 ? fmt::format(R"( NumberOfComponents="{}")", width) : "")) {}

  template <class T>
  void add(const T& value) {
    append_binary(bytes_, value);
  }

  std::string xml() const {
    std::string counted;
    append_binary(counted, std::uint64_t{bytes_.size()});
    std::string text = tag_;
    append_base64(text, counted + bytes_);
    return text + "</DataArray>\n";
  }

 private:
  std::string tag_;
  std::string bytes_;
};

/// The triangles of one frame, in the world.
class VtkGrid {
 public:
  void add(const PlacedFigure& part, const Posed& body_pose, std::int32_t body,
           const Vec3d& velocity) {
    const Figure& figure = *part.figure;
    const Posed pose = body_pose * part.pose;
    for (std::size_t index = 0; index < figure.mesh.triangles.size(); ++index) {
      for (const std::int32_t corner : figure.mesh.triangles[index])
        corners_.add(point_count_ + corner);
      offsets_.add(3 * ++cell_count_);
      types_.add(vtk_triangle);
      bodies_.add(body);
      interior_.add(static_cast<std::uint8_t>(figure.facets[index].cut));
      velocities_.add(to_float(velocity));
    }
    for (const Vec3f& vertex : figure.mesh.vertices)
      points_.add(transform(pose, to_double(vertex)));
    point_count_ += static_cast<std::int32_t>(figure.mesh.vertices.size());
  }

  std::string xml(bool has_velocities) const {
    return fmt::format(R"(<?xml version="1.0"?>
<VTKFile type="UnstructuredGrid" version="1.0" byte_order="LittleEndian" header_type="UInt64">
<UnstructuredGrid><Piece NumberOfPoints="{}" NumberOfCells="{}">
<Points>{}</Points>
<Cells>{}{}{}</Cells>
<CellData Scalars="body">{}{}{}</CellData>
</Piece></UnstructuredGrid>
</VTKFile>
)",
                       point_count_, cell_count_, points_.xml(), corners_.xml(), offsets_.xml(),
                       types_.xml(), bodies_.xml(), interior_.xml(),
                       has_velocities ? velocities_.xml() : "");
  }

 private:
  std::int32_t point_count_ = 0;
  std::int32_t cell_count_ = 0;
  VtkArray points_{"position", "Float64", 3};
  VtkArray corners_{"connectivity", "Int32"};
  VtkArray offsets_{"offsets", "Int32"};
  VtkArray types_{"types", "UInt8"};
  VtkArray bodies_{"body", "Int32"};
  VtkArray interior_{"interior", "UInt8"};
  VtkArray velocities_{"velocity", "Float32", 3};
};

std::string frame_grid_xml(const PoseReader& reader, const PosedFrame& frame,
                           std::span<const BodyLook> looks) {
  VtkGrid grid;
  bool has_velocities = false;
  for (std::size_t body = 0; body < looks.size(); ++body) {
    if (!frame.poses[body]) continue;
    const std::optional<Vec3d> velocity = reader.vector_of(looks[body], "bodies/velocity");
    has_velocities = has_velocities || velocity;
    for (const PlacedFigure& part : looks[body].parts.figures)
      grid.add(part, *frame.poses[body], reader.column_of(looks[body]), velocity.value_or(Vec3d{}));
  }
  return grid.xml(has_velocities);
}

}  // namespace

ExportedRun write_run_vtk(const RunExcerpt& run, Output& output) {
  const std::vector<BodyLook> looks = bounded_looks(run);
  PoseReader reader(run.recording, run.first_row, looks);
  const std::filesystem::path path = output.name();
  const std::string folder = path.stem().string() + "_frames";
  std::error_code error;
  std::filesystem::create_directory(path.parent_path() / folder, error);
  if (error)
    throw_file_error(path.parent_path() / folder, "write",
                     error == std::errc::file_exists ? ENOTDIR : error.value());

  ExportedRun exported{.bodies = looks.size()};
  output.write(
      "<?xml version=\"1.0\"?>\n<VTKFile type=\"Collection\" version=\"1.0\">\n<Collection>\n");
  for (std::int64_t index = 0; index < run.recording.frame_count(run.first_row); ++index) {
    if (!run.keeps(run.first_row, index)) continue;
    const PosedFrame frame = reader.read(index);
    const std::string name = fmt::format("{}/{:06}.vtu", folder, exported.frames++);
    Output file(exported.side_files.emplace_back(path.parent_path() / name));
    file.write(frame_grid_xml(reader, frame, looks));
    file.commit();
    output.write(fmt::format("<DataSet timestep=\"{}\" file=\"{}\"/>\n",
                             static_cast<double>(frame.step) * run.recording.header().dt,
                             xml_text(name)));
  }
  output.write("</Collection>\n</VTKFile>\n");
  return exported;
}

}  // namespace kiln
