#pragma once

#include "io/robot/urdf_warnings.h"
#include "io/robot/xml_element.h"

namespace kiln {

/// Warns of what is skipped in a <link> or <joint> though it was probably meant to be read: a name
/// that is nearly a missing one, or a second element where one counts. Other simulators' extensions
/// pass in silence.
void check_urdf_spelling(const XmlElement& link_or_joint, UrdfWarnings& warnings);

}  // namespace kiln
