// One <link> or <joint>, with no regard to the others.
#pragma once

#include <string>
#include <vector>

#include "io/urdf/xml_element.h"
#include "simulate/articulation/description.h"

namespace kiln {

DescribedLink read_urdf_link(const XmlElement& element, bool repairs_inertia,
                             std::vector<std::string>& warnings);
DescribedJoint read_urdf_joint(const XmlElement& element, std::vector<std::string>& warnings);

}  // namespace kiln
