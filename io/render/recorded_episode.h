// One episode of a recording as things with shapes, which pictures and exports share.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "io/render/body_figures.h"
#include "io/render/deformable_figures.h"
#include "io/render/recorded_channel.h"

namespace kiln {

/// A stored frame, and where each body is. One that is not there, or not recorded, has no pose.
struct PosedFrame : Frame {
  std::vector<std::optional<Posed>> poses;
};

struct RecordedContact {
  Vec3d position{};
  Vec3d normal{};
  Vec3d impulse{};
};

class RecordedEpisode {
 public:
  /// Throws InputError if bodies move and their positions were not recorded.
  RecordedEpisode(Recording& source, std::int64_t row, bool with_colliders = false);

  /// `index` is among the episode's stored frames. The poses are in the order of `bodies`.
  PosedFrame read(std::int64_t index) const;

  /// Its place in bodies/name or wheels/name, or -1.
  std::int32_t column_of(std::size_t body) const { return columns_[body]; }

  bool has_contacts() const {
    return contact_steps_.is_recorded() && contact_positions_.is_recorded();
  }
  /// Those of the step that ended in the frame.
  std::vector<RecordedContact> contacts(const Frame& frame) const;

  Recording& recording;
  std::vector<BodyLook> bodies;
  std::vector<DeformableLook> deformables;

 private:
  struct PoseChannels {
    PoseChannels(const Recording& source, const std::string& group);

    RecordedChannel position, orientation, alive;
  };

  std::optional<Posed> pose_of(const Frame& frame, std::size_t body) const;

  std::int64_t row_;
  std::vector<std::int32_t> columns_;
  PoseChannels body_poses_{recording, "bodies"};
  PoseChannels wheel_poses_{recording, "wheels"};
  RecordedChannel contact_steps_{recording, "contacts/step"};
  RecordedChannel contact_positions_{recording, "contacts/position"};
};

}  // namespace kiln
