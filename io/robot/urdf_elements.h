// One <link> or <joint>, with no regard to the others.
#pragma once

#include "io/robot/urdf_reader.h"
#include "io/robot/xml_element.h"
#include "simulate/scene/robot_description.h"

namespace kiln {

DescribedLink read_urdf_link(const XmlElement& element, const UrdfOptions& options,
                             UrdfWarnings& warnings);
DescribedJoint read_urdf_joint(const XmlElement& element, const UrdfOptions& options,
                               UrdfWarnings& warnings);

}  // namespace kiln
