#include "io/playback/recorded_channel.h"

#include "simulate/run/rows.h"

namespace kiln {

RecordedChannel::RecordedChannel(const Recording& recording, std::string_view path)
    : recording_(&recording), path_(path), index_(find_channel(recording.header().layout, path_)) {
  if (index_) type_ = recording.header().layout.channels[*index_].type;
}

std::size_t RecordedChannel::size(const Frame& frame) const {
  if (!index_) {
    throw InputError({recording_->name()}, path_ + " was not recorded",
                     "add it to the scene's record.channels, and run it again");
  }
  return frame.data[*index_].size() / element_size(type_);
}

double RecordedChannel::number(const Frame& frame, std::size_t index) const {
  if (index >= size(frame)) {
    throw InputError({recording_->name()}, path_ + " has too few columns",
                     "the file is damaged; run the scene again");
  }
  return element_at(type_, frame.data[*index_], index);
}

Vec3d RecordedChannel::vector(const Frame& frame, std::size_t item) const {
  return {number(frame, 3 * item), number(frame, 3 * item + 1), number(frame, 3 * item + 2)};
}

}  // namespace kiln
