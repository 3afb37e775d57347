#include "io/render/recorded_episode.h"

#include <algorithm>
#include <map>

#include "io/recording.h"

namespace kiln {
namespace {

std::map<std::string, std::int32_t> columns_by_name(const Layout& layout, std::string_view list) {
  std::map<std::string, std::int32_t> columns;
  if (const NameList* names = find_names(layout, list)) {
    for (const std::string& name : names->names) columns.emplace(name, columns.size());
  }
  return columns;
}

}  // namespace

RecordedEpisode::PoseChannels::PoseChannels(const Recording& source, const std::string& group)
    : position(source, group + "/position"),
      orientation(source, group + "/orientation"),
      alive(source, group + "/alive") {}

RecordedEpisode::RecordedEpisode(Recording& source, std::int64_t row, bool with_colliders)
    : recording(source), row_(row) {
  const Scene scene = stored_scene(source);
  const SceneModel built = build_model(scene);
  bodies = body_looks(scene, built, source.episodes()[row], with_colliders);
  deformables = deformable_looks(source, scene, built.model);
  if (!std::ranges::all_of(bodies, &BodyLook::is_static) && !body_poses_.position.is_recorded()) {
    throw InputError({source.name()}, "the bodies' positions were not recorded",
                     "add bodies/position to the scene's record.channels, and run it again");
  }
  const auto of_bodies = columns_by_name(source.header().layout, body_name_list);
  const auto of_wheels = columns_by_name(source.header().layout, "wheels/name");
  for (const BodyLook& look : bodies) {
    const auto& columns = look.is_wheel ? of_wheels : of_bodies;
    const auto found = columns.find(look.name);
    columns_.push_back(found == columns.end() ? -1 : found->second);
  }
}

PosedFrame RecordedEpisode::read(std::int64_t index) const {
  PosedFrame frame;
  recording.read_frame(row_, index, frame);
  for (std::size_t body = 0; body < bodies.size(); ++body)
    frame.poses.push_back(pose_of(frame, body));
  return frame;
}

std::vector<RecordedContact> RecordedEpisode::contacts(const Frame& frame) const {
  const RecordedChannel normal(recording, "contacts/normal");
  const RecordedChannel impulse(recording, "contacts/impulse");
  const auto optional = [&](const RecordedChannel& channel, std::size_t row) {
    return channel.is_recorded() ? channel.vector(frame, row) : Vec3d{};
  };
  std::vector<RecordedContact> found;
  for (std::size_t row = 0; row < contact_steps_.size(frame); ++row) {
    if (contact_steps_.number(frame, row) != static_cast<double>(frame.step)) continue;
    found.push_back(
        {contact_positions_.vector(frame, row), optional(normal, row), optional(impulse, row)});
  }
  return found;
}

std::optional<Posed> RecordedEpisode::pose_of(const Frame& frame, std::size_t body) const {
  const BodyLook& look = bodies[body];
  if (look.is_static) return look.start;
  const PoseChannels& channels = look.is_wheel ? wheel_poses_ : body_poses_;
  if (columns_[body] < 0 || !channels.position.is_recorded()) return std::nullopt;
  const auto column = static_cast<std::size_t>(columns_[body]);
  if (channels.alive.is_recorded() && channels.alive.number(frame, column) == 0)
    return std::nullopt;
  Posed pose{channels.position.vector(frame, column), look.start.orientation};
  if (channels.orientation.is_recorded()) {
    const auto part = [&](std::size_t k) {
      return channels.orientation.number(frame, 4 * column + k);
    };
    pose.orientation = normalized(Quatd{part(0), part(1), part(2), part(3)});
  }
  const bool is_usable =
      is_within_measure(pose.position) && is_finite(dot(pose.orientation, pose.orientation));
  return is_usable ? std::optional(pose) : std::nullopt;
}

}  // namespace kiln
