#include "io/mesh/3mf/slicer_volumes.h"

#include <algorithm>
#include <utility>

#include "io/mesh/side_files.h"

namespace kiln {
namespace {

void warn_of_slicer_volume(bool is_negative, Soup& soup) {
  warn_once(soup, is_negative ? "the slicer's negative volumes are left out, and not subtracted; "
                                "to have their holes, export the mesh from the slicer"
                              : "the slicer's modifiers and support volumes are left out");
}

void remove_3mf_triangles(Object3mf& object, const std::vector<bool>& is_removed) {
  const std::vector<Vec3d> vertices = std::exchange(object.vertices, {});
  const std::vector<Triangle3mf> triangles = std::exchange(object.triangles, {});
  std::vector<std::int32_t> new_index(vertices.size(), -1);
  for (std::size_t i = 0; i < triangles.size(); ++i) {
    if (is_removed[i]) continue;
    for (std::int32_t& corner : object.triangles.emplace_back(triangles[i]).corners) {
      if (new_index[corner] < 0) {
        new_index[corner] = static_cast<std::int32_t>(object.vertices.size());
        object.vertices.push_back(vertices[corner]);
      }
      corner = new_index[corner];
    }
  }
}

/// In PrusaSlicer a volume is a range of its object's triangles.
void remove_prusa_volumes(Package3mf& package, const char* part, Model3mf& model, Soup& soup) {
  std::map<std::int32_t, std::vector<bool>> removed;
  std::int32_t id = -1;
  std::size_t first = 0;
  std::size_t end = 0;
  package.read_xml(part, [&](const XmlTag& tag) {
    if (tag.name == "object") {
      id = tag.index("id");
      first = end = 0;
    } else if (tag.name == "volume") {
      first = tag.index("firstid");
      end = std::size_t{1} + tag.index("lastid");
    } else if (tag.text("key") == "volume_type" && tag.text("value") != "ModelPart" &&
               model.objects.contains(id)) {
      std::vector<bool>& flags = removed[id];
      flags.resize(model.objects[id].triangles.size());
      for (std::size_t i = first; i < std::min(end, flags.size()); ++i) flags[i] = true;
      warn_of_slicer_volume(tag.text("value") == "NegativeVolume", soup);
    }
  });
  for (const auto& [object, flags] : removed) remove_3mf_triangles(model.objects[object], flags);
}

/// In Bambu Studio and OrcaSlicer a volume is a component. Several may share one mesh, and so its
/// id; they are listed in the same order.
void remove_bambu_volumes(Package3mf& package, const char* part, Model3mf& model, Soup& soup) {
  constexpr std::int32_t removed_id = -1;
  std::multimap<std::int32_t, Reference3mf*> unlisted;
  package.read_xml(part, [&](const XmlTag& tag) {
    if (tag.name == "object") {
      unlisted.clear();
      const auto object = model.objects.find(tag.index("id"));
      if (object == model.objects.end()) return;
      for (Reference3mf& component : object->second.components)
        unlisted.emplace(component.object, &component);
    } else if (tag.name == "part") {
      const auto [match, last] = unlisted.equal_range(tag.index("id"));
      if (match == last) return;
      if (const auto type = tag.find("subtype"); type && type != "normal_part") {
        match->second->object = removed_id;
        warn_of_slicer_volume(type == "negative_part", soup);
      }
      unlisted.erase(match);
    }
  });
  for (auto& [id, object] : model.objects)
    std::erase_if(object.components, [](const Reference3mf& c) { return c.object == removed_id; });
}

}  // namespace

void remove_slicer_volumes(Package3mf& package, Model3mf& model, Soup& soup) {
  if (const char* part = "Metadata/Slic3r_PE_model.config"; package.find(part) >= 0)
    remove_prusa_volumes(package, part, model, soup);
  if (const char* part = "Metadata/model_settings.config"; package.find(part) >= 0)
    remove_bambu_volumes(package, part, model, soup);
}

}  // namespace kiln
