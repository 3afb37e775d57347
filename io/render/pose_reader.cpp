#include "io/render/pose_reader.h"

#include <algorithm>

namespace kiln {

PoseReader::Group::Group(const Layout& layout, const std::string& name)
    : position(find_channel(layout, name + "/position")),
      orientation(find_channel(layout, name + "/orientation")),
      alive(find_channel(layout, name + "/alive")) {
  const NameList* names = find_names(layout, name + "/name");
  if (names == nullptr) return;
  for (const std::string& item : names->names) columns.emplace(item, columns.size());
}

PoseReader::PoseReader(Recording& recording, std::int64_t row, std::span<const BodyLook> looks)
    : recording_(recording), layout_(recording.header().layout), row_(row), looks_(looks) {
  if (!std::ranges::all_of(looks, &BodyLook::is_static) &&
      (find_names(layout_, body_name_list) == nullptr || !bodies_.position)) {
    throw InputError({recording.name()}, "the bodies' positions were not recorded",
                     "add bodies/position to the scene's record.channels, and run it again");
  }
}

PosedFrame PoseReader::read(std::int64_t index) {
  recording_.read_frame(row_, index, frame_);
  PosedFrame posed{.index = index, .step = frame_.step};
  for (const BodyLook& look : looks_) posed.poses.push_back(pose_of(look));
  return posed;
}

std::int32_t PoseReader::column_of(const BodyLook& look) const {
  const auto entry = bodies_.columns.find(look.name);
  return look.is_wheel || entry == bodies_.columns.end() ? -1
                                                         : static_cast<std::int32_t>(entry->second);
}

std::optional<Vec3d> PoseReader::vector_of(const BodyLook& look, std::string_view path) const {
  const std::optional<std::size_t> channel = find_channel(layout_, path);
  const std::int32_t column = column_of(look);
  if (!channel || column < 0) return std::nullopt;
  return vector(*channel, static_cast<std::size_t>(column));
}

double PoseReader::number(std::size_t channel, std::size_t index) const {
  const ElementType type = layout_.channels[channel].type;
  if (index >= frame_.data[channel].size() / element_size(type)) {
    throw InputError({recording_.name()}, layout_.channels[channel].path + " has too few columns",
                     "the file is damaged; run the scene again");
  }
  return element_at(type, frame_.data[channel], index);
}

Vec3d PoseReader::vector(std::size_t channel, std::size_t column) const {
  const auto part = [&](std::size_t axis) { return number(channel, (3 * column) + axis); };
  return {part(0), part(1), part(2)};
}

std::optional<Posed> PoseReader::pose_of(const BodyLook& look) const {
  if (look.is_static) return look.start;
  const Group& group = look.is_wheel ? wheels_ : bodies_;
  const auto entry = group.columns.find(look.name);
  if (entry == group.columns.end() || !group.position) return std::nullopt;
  const std::size_t column = entry->second;
  if (group.alive && number(*group.alive, column) == 0) return std::nullopt;
  Posed pose{vector(*group.position, column), look.start.orientation};
  if (group.orientation) {
    const auto part = [&](std::size_t k) { return number(*group.orientation, (4 * column) + k); };
    pose.orientation = normalized(Quatd{part(0), part(1), part(2), part(3)});
  }
  // An invalid episode may have flung a body beyond all measure.
  const bool is_usable = length(pose.position) < 1e30 && is_finite(pose.orientation.w);
  return is_usable ? std::optional(pose) : std::nullopt;
}

}  // namespace kiln
