#include "render/sequence.h"

#include "io/playback/color_scale.h"
#include "render/draw.h"

namespace kiln {

Image Sequence::labelled_picture(const SequenceFrame& frame, bool with_scales) const {
  Image picture = draw_scene(scene_of(frame), camera);
  if (has_labels) draw_label(picture, frame.label, 0, 1 + (picture.width + 300) / 700);
  if (has_labels && with_scales) draw_color_scale(picture, scales);
  return picture;
}

}  // namespace kiln
