#pragma once

#include "io/robot/urdf_warnings.h"
#include "io/robot/xml_element.h"

namespace kiln {

/// Warns of what is skipped in a <robot>, <link> or <joint> though it was probably meant to be
/// read: a name that is nearly a missing one or is in the wrong place, a second element where one
/// counts, or an entity. Other simulators' extensions pass in silence.
void check_urdf_spelling(const XmlElement& owner, UrdfWarnings& warnings);

}  // namespace kiln
