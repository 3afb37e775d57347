#pragma once

#include <vector>

#include "simulate/engine/given_joint.h"
#include "simulate/engine/model.h"
#include "simulate/systems/articulation/arrays.h"
#include "simulate/systems/joints/arrays.h"
#include "simulate/systems/plugin/model.h"
#include "simulate/systems/plugin/state.h"

namespace kiln::plugin {

/// The plug-ins' objects, in host memory. Scenes with plug-ins always run on the host.
struct PluginHost {
  const Model* model = nullptr;
  const PluginModel* uses = nullptr;
  std::vector<PluginEpisodeParams> envs;
};

struct Arrays {
  PluginSizes plugin_sizes;
  const PluginHost* plugins;

  Carried<PluginJointState> plugin_joints;  ///< [envs, joints]. Impulses [N s, N m s].
  Carried<double> plugin_memory;            ///< [envs, memory]. The plug-ins' own numbers.
  Scratch<GivenJoint> given_joints;         ///< [envs, joints], under `auto`.

  void list(const Sizes& n, ArrayList& list) {
    list.add(plugin_joints, plugin_sizes.joints);
    list.add(plugin_memory, plugin_sizes.memory);
    list.add(given_joints, n.features.adaptive ? n.envs * plugin_sizes.joints : 0);
  }
};

struct View : Join<Contacts, joints::Arrays, articulation::Arrays, Arrays> {
  using Join::Join;
};

}  // namespace kiln::plugin
