#include "io/render/film.h"

#include "io/render/color_scale.h"
#include "io/render/draw.h"

namespace kiln {

Image Film::labelled_picture(const Shot& shot, bool with_scales) const {
  Image picture = draw_stage(stage_of(shot), camera);
  if (has_labels) draw_label(picture, shot.label, 0, 1 + (picture.width + 300) / 700);
  if (has_labels && with_scales) draw_color_scale(picture, scales);
  return picture;
}

}  // namespace kiln
