#include "io/render/pose_reader.h"

namespace kiln {

PoseReader::PoseReader(Recording& recording, std::int64_t row, std::span<const BodyLook> looks)
    : recording_(recording), layout_(recording.header().layout), row_(row), looks_(looks) {
  const NameList* names = find_names(layout_, body_name_list);
  if (names == nullptr || !position_) {
    throw InputError({recording.name()}, "the bodies' positions were not recorded",
                     "add bodies/position to the scene's record.channels, and run it again");
  }
  for (const std::string& name : names->names) columns_.emplace(name, columns_.size());
}

PosedFrame PoseReader::read(std::int64_t index) {
  recording_.read_frame(row_, index, frame_);
  PosedFrame posed{.index = index, .step = frame_.step};
  for (const BodyLook& look : looks_) posed.poses.push_back(pose_of(look));
  return posed;
}

std::int32_t PoseReader::column_of(const BodyLook& look) const {
  const auto entry = columns_.find(look.name);
  return entry == columns_.end() ? -1 : static_cast<std::int32_t>(entry->second);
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
  const auto entry = columns_.find(look.name);
  if (entry == columns_.end()) return std::nullopt;
  const std::size_t column = entry->second;
  if (alive_ && number(*alive_, column) == 0) return std::nullopt;
  Posed pose{vector(*position_, column), look.start.orientation};
  if (orientation_) {
    const auto part = [&](std::size_t k) { return number(*orientation_, (4 * column) + k); };
    pose.orientation = normalized(Quatd{part(0), part(1), part(2), part(3)});
  }
  // An invalid episode may have flung a body beyond all measure.
  const bool is_usable = length(pose.position) < 1e30 && is_finite(pose.orientation.w);
  return is_usable ? std::optional(pose) : std::nullopt;
}

}  // namespace kiln
