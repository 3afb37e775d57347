#include "simulate/scene/body_visuals.h"

#include <fmt/core.h>

#include <map>
#include <utility>

#include "simulate/scene/body_keys.h"
#include "simulate/scene/build_shape.h"
#include "simulate/scene/settings.h"

namespace kiln {
namespace {

/// Rounds as the engine does, which keeps orientations in float32.
Quatd in_single_precision(const Quatd& orientation) { return to_double(to_float(orientation)); }

class BodyVisuals {
 public:
  BodyVisuals(const StoredEpisode& episode, Visuals& visuals)
      : episode_(episode), visuals_(visuals) {}

  void add(const StoredInstance& instance) {
    const SampledEntry body = instance.values();
    RigidVisual visual{.name = instance.name,
                       .is_static = body.option<BodyWord>(keys_.type) == BodyWord::fixed,
                       .start = start_pose(instance)};
    visual.parts = episode_.parts_if_possible([&] { return parts_of(instance); });
    if (body[keys_.trigger]) visual.parts.clear();
    if (const std::int32_t columns = chunk_columns(body); columns > 0) {
      add_chunks(body, visual, columns);
    } else {
      add_column(std::move(visual));
    }
  }

 private:
  void add_column(RigidVisual visual) {
    visual.column = episode_.column(visual.channels->names, visual.name);
    visuals_.add(std::move(visual));
  }

  bool is_dynamic(const SampledEntry& body) const {
    return body.option<BodyWord>(keys_.type) == BodyWord::dynamic;
  }

  /// The parts of its shape, or its whole asset.
  std::vector<VisualPart> parts_of(const StoredInstance& instance) {
    const SampledEntry body = instance.values();
    const Vec3d scale = body[keys_.scale];
    if (min_component(abs(scale)) == 0)
      throw InputError(body.where(), "the scale is zero", "the file is damaged; run it again");
    if (body.has(keys_.asset)) {
      return {{.shape = {is_dynamic(body) ? ShapeType::hull : ShapeType::mesh, -1, to_float(scale)},
               .asset = sampled_asset(instance)}};
    }
    std::vector<VisualPart> parts;
    try {
      append_parts(body[keys_.shape], Posed::identity(), scale, parts);
    } catch (const InputError& error) {
      throw InputError(body.where(), error.cause, error.remedy);
    }
    return parts;
  }

  Posed start_pose(const StoredInstance& instance) const {
    const SampledEntry body = instance.values();
    Posed pose = keys_.pose.read(body);
    if (!body[keys_.keyframes].empty()) {
      const auto& keyframe_keys = keys_of<KeyframeKeys>();
      const SampledEntry first = body.nested(body[keys_.keyframes].front());
      if (first[keyframe_keys.time] == 0) pose = keyframe_keys.pose.read(first, pose);
    }
    pose.position += instance.shift;
    for (int axis = 0; axis < 3 && body.has(keys_.scatter); ++axis) {
      pose.position[axis] +=
          episode_.sample(fmt::format("bodies.{}.position.{}", instance.name, "xyz"[axis]));
    }
    return {pose.position, in_single_precision(pose.orientation)};
  }

  /// Copies of a body, and hulls of the same points, share their geometry and so their mesh.
  std::int32_t geometry_of(const Entry& shape) {
    const auto [of_entry, is_new] = geometry_by_entry_.try_emplace(&shape);
    if (!is_new) return of_entry->second;
    const Setting* points = shape.find(keys_of<ShapeKeys>().points);
    if (points == nullptr) return of_entry->second = store_shape_geometry(shape, visuals_.geometry);
    std::vector<double> numbers;
    numbers.reserve(points->numbers.size());
    for (const Quantity& number : points->numbers) numbers.push_back(number.constant);
    const auto [hull, is_new_hull] = hull_by_points_.try_emplace(std::move(numbers));
    if (is_new_hull) hull->second = store_shape_geometry(shape, visuals_.geometry);
    return of_entry->second = hull->second;
  }

  void append_parts(const SampledEntry& shape, const Posed& pose, const Vec3d& scale,
                    std::vector<VisualPart>& parts) {
    const auto& part_keys = keys_of<PartKeys>();
    const std::span<const Entry> children = shape[keys_of<ShapeKeys>().parts];
    for (const Entry& entry : children) {
      const SampledEntry child = shape.nested(entry);
      append_parts(child[part_keys.shape], pose * part_keys.pose.read(child), scale, parts);
    }
    if (!children.empty()) return;
    const auto [scaled_shape, at] =
        scale_shape({read_shape(shape, geometry_of(shape.entry())), pose}, scale);
    parts.push_back(
        {scaled_shape, {to_double(to_float(at.position)), in_single_precision(at.orientation)}});
  }

  const AssetGroup& group_named_by(const Setting& asset) const {
    const auto index = static_cast<std::size_t>(asset.numbers[0].constant);
    return episode_.scene().settings->asset_groups[index];
  }

  std::shared_ptr<const Asset> sampled_asset(const StoredInstance& instance) const {
    const Setting& given = *instance.entry->find(keys_.asset);
    const Setting& chosen = instance.values().setting(keys_.asset);
    const AssetGroup& group = group_named_by(chosen);
    if (!group.is_sampled) return episode_.asset(group.files.first);
    std::string path = fmt::format("bodies.{}.asset", instance.name);
    if (&chosen != &given) path += fmt::format(".{}", &chosen - given.alternatives.data());
    const auto file = static_cast<std::int32_t>(episode_.choice(path, group.files.count));
    return episode_.asset(group.files.first + file);
  }

  /// A fractured body has a column for each leaf of the largest asset that it may take.
  std::int32_t chunk_columns(const SampledEntry& body) const {
    if (!body.has(keys_.asset) || !is_dynamic(body)) return 0;
    std::int32_t columns = 0;
    for (const Setting& outcome : body.entry().find(keys_.asset)->outcomes())
      columns = max(columns, group_named_by(outcome).chunks);
    return columns;
  }

  /// Columns are named by their chunks if the body has one asset, and otherwise count from 1.
  void add_chunks(const SampledEntry& body, const RigidVisual& whole, std::int32_t columns) {
    const Setting& given = *body.entry().find(keys_.asset);
    const bool has_one_asset = given.alternatives.empty() && !group_named_by(given).is_sampled;
    std::vector<std::int32_t> leaves;
    if (!whole.parts.empty()) {
      leaves = leaf_chunk_numbers(*whole.parts.front().asset);
      if (leaves.empty()) leaves = {-1};
    }
    for (std::int32_t i = 0; i < columns; ++i) {
      const bool is_used = i < std::ssize(leaves);
      RigidVisual visual = whole;
      visual.name += fmt::format("/{}", has_one_asset && is_used ? leaves[i] : i + 1);
      visual.fractured_body = whole.name;
      if (is_used) {
        visual.parts.front().chunk = leaves[i];
      } else {
        visual.parts.clear();
      }
      add_column(std::move(visual));
    }
  }

  const BodyKeys& keys_ = keys_of<BodyKeys>();
  const StoredEpisode& episode_;
  Visuals& visuals_;
  std::unordered_map<const Entry*, std::int32_t> geometry_by_entry_;
  std::map<std::vector<double>, std::int32_t> hull_by_points_;
};

}  // namespace

void add_body_visuals(const StoredEpisode& episode, Visuals& visuals) {
  const auto& keys = keys_of<BodyKeys>();
  BodyVisuals bodies(episode, visuals);
  for (const Entry& entry : episode.entries("bodies")) {
    if (entry.find(keys.shape) == nullptr && entry.find(keys.asset) == nullptr) {
      throw InputError(entry.mark.location(), fmt::format("body '{}' has no shape", entry.name),
                       "the file is damaged; run the scene again");
    }
    for (const StoredInstance& copy : episode.copies(entry, "bodies", keys.repeat, keys.scatter))
      bodies.add(copy);
  }
}

}  // namespace kiln
