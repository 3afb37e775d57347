#include "simulate/systems/vehicle/visuals.h"

#include "simulate/systems/vehicle/keys.h"

namespace kiln::vehicle {
namespace {

constexpr PoseChannels wheel_pose_channels{.group = "wheels",
                                           .names = "wheels/name",
                                           .position = "wheels/position",
                                           .orientation = "wheels/orientation"};

/// A tyre, and a bar across its sides that shows how it has turned.
std::vector<VisualPart> wheel_parts(const SampledEntry& wheel, const SampledEntry& common) {
  constexpr Vec3f tyre_color{0.04F, 0.04F, 0.045F};
  const auto size = [&](NumberKey WheelSetupKeys::* key, double otherwise) {
    const NumberKey own = keys_of<WheelKeys>().setup.*key;
    const NumberKey shared = keys_of<CommonWheelKeys>().setup.*key;
    if (wheel.has(own)) return wheel.single(own);
    return common.has(shared) ? common.single(shared) : static_cast<float>(otherwise);
  };
  const float radius = size(&WheelSetupKeys::radius, default_wheel_radius);
  const float width = size(&WheelSetupKeys::width, default_wheel_width_in_radii * radius);
  const Posed axle{{}, normalized(Quatd{1, 0, 0, 1})};
  return {{.shape = {ShapeType::cylinder, -1, {radius, radius, 0.5F * width}},
           .pose = axle,
           .color = tyre_color},
          {.shape = {ShapeType::box, -1, {0.7F * radius, 0.12F * radius, 0.55F * width}},
           .pose = axle,
           .color = static_visual_color}};
}

}  // namespace

void add_visuals(const StoredEpisode& episode, Visuals& visuals) {
  constexpr int sort_key = 30;
  const auto& keys = keys_of<VehicleKeys>();
  std::unordered_map<std::string_view, const Entry*> entries;
  for (const Entry& entry : episode.entries("vehicles")) entries[entry.name] = &entry;
  // A vehicle has a copy for each copy of its chassis, named "ENTRY/COPY".
  for (const std::string& name : episode.names("vehicles/name")) {
    const auto found = entries.find(std::string_view(name).substr(0, name.find('/')));
    if (found == entries.end()) continue;
    const StoredInstance copy = episode.instance(*found->second, "vehicles", name);
    const SampledEntry vehicle = copy.values();
    for (const Entry& entry : vehicle[keys.wheels]) {
      const StoredInstance wheel =
          episode.instance(entry, "vehicles." + name + ".wheels", entry.name);
      const std::string wheel_name = name + "/" + entry.name;
      visuals.add(RigidVisual{.name = wheel_name,
                              .sort_key = sort_key,
                              .channels = &wheel_pose_channels,
                              .column = episode.column(wheel_pose_channels.names, wheel_name),
                              .collides = false,
                              .parts = wheel_parts(wheel.values(), vehicle[keys.wheel])});
    }
  }
}

}  // namespace kiln::vehicle
