// The visuals of one recorded episode as meshes and poses, which pictures and exports share.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "io/playback/recorded_body.h"
#include "io/playback/recorded_channel.h"
#include "io/playback/recorded_deformable.h"

namespace kiln {

/// A stored frame, and each body's pose. A body that is not alive, or not recorded, has none.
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

  bool has_contacts() const {
    return contact_steps_.is_recorded() && contact_positions_.is_recorded();
  }
  /// The contacts of the step that ended in the frame.
  std::vector<RecordedContact> contacts(const Frame& frame) const;

  Recording& recording;
  std::vector<RecordedBody> bodies;
  std::vector<RecordedDeformable> deformables;
  std::vector<BondChannels> bond_channels;

 private:
  struct PoseReader {
    RecordedChannel position, orientation, alive;
  };

  std::optional<Posed> pose_of(const Frame& frame, const RecordedBody& body) const;

  std::int64_t row_;
  std::map<const PoseChannels*, PoseReader> pose_readers_;
  RecordedChannel contact_steps_{recording, "contacts/step"};
  RecordedChannel contact_positions_{recording, "contacts/position"};
};

}  // namespace kiln
