#include "simulate/world/channels.h"

#include <array>
#include <string_view>

#include "simulate/articulation/channels.h"
#include "simulate/collide/scene_query.h"
#include "simulate/control/readings.h"
#include "simulate/deformable/env_nodes.h"
#include "simulate/rigid/column_state.h"
#include "simulate/world.h"
#include "simulate/world/channel_walk.h"

namespace kiln {
namespace {

using channel_walk::ChannelGroup;
using channel_walk::Column;
using channel_walk::ColumnPair;

std::uint8_t stored_flag(bool value) { return value ? 1 : 0; }

void declare_body_channels(auto& channels, const Model& model, const Arrays& w) {
  const auto count = std::ssize(model.body_names);
  const ChannelGroup drawn{"bodies", {}, Cadence::episode, count, "bodies/name"};
  channels.add(drawn, "mass", "kg", [&](int i) { return w.columns[i].mass; });
  channels.add(drawn, "center_of_mass", "m", [&](int i) { return w.columns[i].center_of_mass; });
  channels.add(drawn, "inertia", "kg m^2", [&](int i) { return w.columns[i].inertia; });

  const ChannelGroup moving{"bodies", {}, Cadence::frame, count, "bodies/name"};
  const auto body = [&](int i) -> const Body& { return w.bodies[w.carriers[i]]; };
  channels.add(moving, "position", "m", [&](int i) { return body_origin(body(i)); });
  channels.add(moving, "orientation", "1", [&](int i) { return body(i).motion.orientation; });
  channels.add(moving, "velocity", "m/s", [&](int i) { return column_velocity(w, 0, i); });
  channels.add(moving, "angular_velocity", "rad/s",
               [&](int i) { return body(i).motion.angular_velocity; });
  channels.add(moving, "alive", "",
               [&](int i) { return stored_flag(body(i).type != BodyType::absent); });
  channels.add(moving, "asleep", "", [&](int i) { return stored_flag(body(i).asleep != 0); });
  if (model.deformables.all.empty()) return;
  channels.add(moving, "deformable_force", "N", [&](int i) { return w.deformable_forces[i]; });
}

void declare_character_channels(auto& channels, const Model& model, const Arrays& w) {
  const ChannelGroup group{
      "characters", {}, Cadence::frame, std::ssize(model.character_names), "characters/name"};
  const auto& all = w.characters;
  channels.add(group, "grounded", "", [&](int i) { return stored_flag(all[i].grounded != 0); });
  channels.add(group, "sliding", "", [&](int i) { return stored_flag(all[i].sliding != 0); });
  channels.add(group, "ground_body", "", [&](int i) { return Column{all[i].ground_column}; });
  channels.add(group, "ground_normal", "1", [&](int i) { return all[i].ground_normal; });
  channels.add(group, "waypoint", "", [&](int i) { return all[i].waypoint; });
}

void declare_vehicle_channels(auto& channels, const Model& model, const Arrays& w) {
  const ChannelGroup vehicles{
      "vehicles", {}, Cadence::frame, std::ssize(model.vehicle_names), "vehicles/name"};
  channels.add(vehicles, "speed", "m/s", [&](int i) { return w.vehicles[i].speed; });
  channels.add(vehicles, "gear", "", [&](int i) { return w.vehicles[i].gear; });
  channels.add(vehicles, "engine_speed", "rad/s",
               [&](int i) { return w.vehicles[i].engine_speed; });

  const ChannelGroup wheels{
      "wheels", {}, Cadence::frame, std::ssize(model.wheel_names), "wheels/name"};
  const auto add = [&](std::string_view name, std::string_view units, auto member) {
    channels.add(wheels, name, units, [&](int i) { return w.wheels[i].*member; });
  };
  add("position", "m", &WheelState::position);
  add("orientation", "1", &WheelState::orientation);
  add("spin", "rad/s", &WheelState::spin);
  add("steer", "rad", &WheelState::steer);
  add("compression", "m", &WheelState::compression);
  add("load", "N", &WheelState::load);
  add("force", "N", &WheelState::force);
  add("slip_ratio", "1", &WheelState::slip_ratio);
  add("slip_angle", "rad", &WheelState::slip_angle);
  channels.add(wheels, "grounded", "",
               [&](int i) { return stored_flag(w.wheels[i].ground_column >= 0); });
  channels.add(wheels, "ground_body", "", [&](int i) { return Column{w.wheels[i].ground_column}; });
}

void declare_contact_channels(auto& channels, const ChannelSource& source) {
  const auto rows = source.contacts;
  const ChannelGroup group{"contacts", {}, Cadence::event, std::ssize(rows)};
  channels.add(group, "step", "", [&](int) { return source.step; });
  channels.add(group, "bodies", "",
               [&](int i) { return ColumnPair{rows[i].column_a, rows[i].column_b}; });
  channels.add(group, "position", "m", [&](int i) { return rows[i].position; });
  channels.add(group, "normal", "1", [&](int i) { return rows[i].normal; });
  channels.add(group, "separation", "m", [&](int i) { return rows[i].separation; });
  channels.add(group, "impulse", "N s", [&](int i) { return rows[i].impulse; });
}

void declare_trigger_channels(auto& channels, const ChannelSource& source) {
  const auto rows = source.triggers;
  const ChannelGroup group{"triggers", {}, Cadence::event, std::ssize(rows)};
  channels.add(group, "step", "", [&](int) { return source.step; });
  channels.add(group, "bodies", "",
               [&](int i) { return ColumnPair{rows[i].trigger, rows[i].body}; });
  channels.add(group, "entered", "", [&](int i) { return stored_flag(rows[i].entered); });
}

void declare_joint_channels(auto& channels, const Model& model, const Arrays& w) {
  const ChannelGroup group{
      "joints", {}, Cadence::frame, std::ssize(model.joint_names), "joints/name"};
  channels.add(group, "force", "N", [&](int i) { return w.joint_loads[i].force; });
  channels.add(group, "torque", "N m", [&](int i) { return w.joint_loads[i].torque; });
  channels.add(group, "broken", "",
               [&](int i) { return stored_flag(w.joint_loads[i].broken != 0); });
}

void declare_sensor_channels(auto& channels, const Model& model, const Arrays& w) {
  for (std::int32_t sensor = 0; sensor < std::ssize(model.sensors); ++sensor) {
    const SensorLayout& layout = model.sensors[sensor];
    for (int output = 0; output < count_sensor_outputs(layout.type); ++output) {
      const auto [name, units, values] = sensor_output(layout.type, layout.width, output);
      const ChannelGroup group{"sensors", layout.name, Cadence::frame, values.count};
      if (layout.type == SensorType::rays && output == 1) {
        channels.add(group, name, units, [&](int i) { return Column{column_hit(w, sensor, i)}; });
      } else {
        channels.add(group, name, units,
                     [&](int i) { return sensor_reading(w, sensor, output, i); });
      }
    }
  }
}

void declare_query_channels(auto& channels, const Model& model,
                            std::span<const QueryResult> results) {
  const ChannelGroup group{
      "queries", {}, Cadence::frame, std::ssize(model.query_names), "queries/name"};
  channels.add(group, "hit", "", [&](int i) { return stored_flag(results[i].body >= 0); });
  channels.add(group, "body", "", [&](int i) { return Column{results[i].body}; });
  channels.add(group, "count", "", [&](int i) { return results[i].count; });
  channels.add(group, "distance", "m", [&](int i) { return results[i].distance; });
  channels.add(group, "position", "m", [&](int i) { return results[i].position; });
  channels.add(group, "normal", "1", [&](int i) { return results[i].normal; });
}

void declare_destructible_channels(auto& channels, const DestructibleLayout& layout,
                                   const Arrays& w) {
  const ChannelGroup chunks{"destructibles", layout.name, Cadence::frame, layout.bodies.count};
  channels.add(chunks, "actor", "", [&](int i) {
    const std::int32_t carrier = w.carriers[layout.bodies.first + i];
    return Column{w.bodies[carrier].type == BodyType::absent ? -1 : carrier};
  });
  const ChannelGroup all_chunks{"destructibles", layout.name, Cadence::frame, layout.chunks.count};
  channels.add(all_chunks, "chunk_health", "1",
               [&](int i) { return static_cast<float>(w.chunks[layout.chunks.first + i].health); });
  const ChannelGroup bonds{"destructibles", layout.name, Cadence::frame, layout.bonds.count};
  channels.add(bonds, "bond_health", "1",
               [&](int i) { return static_cast<float>(w.bonds[layout.bonds.first + i].health); });
  channels.add(bonds, "bond_stress", "Pa",
               [&](int i) { return w.bonds[layout.bonds.first + i].stress; });
}

void declare_break_channels(auto& channels, const ChannelSource& source) {
  const auto rows = source.breaks;
  const ChannelGroup group{"breaks", {}, Cadence::event, std::ssize(rows)};
  channels.add(group, "step", "", [&](int) { return source.step; });
  channels.add(group, "bodies", "",
               [&](int i) { return ColumnPair{rows[i].column_a, rows[i].column_b}; });
  channels.add(group, "bond", "", [&](int i) { return rows[i].bond; });
  channels.add(group, "chunk", "", [&](int i) { return rows[i].chunk; });
  channels.add(group, "position", "m", [&](int i) { return rows[i].position; });
  channels.add(group, "cause", "", [&](int i) { return static_cast<std::uint8_t>(rows[i].cause); });
}

void declare_robot_channels(auto& channels, const RobotLayout& robot, const Arrays& w) {
  const RobotNames names(robot);
  const ChannelGroup joints{"robots", robot.name, Cadence::frame, robot.axes.count, names.joints};
  const auto axis = [&](int i) -> auto& { return w.robot_axes[robot.axes.first + i]; };
  if (robot.axes.count > 0) {
    channels.add(joints, "position", "rad or m", [&](int i) { return axis(i).position; });
    channels.add(joints, "velocity", "rad/s or m/s",
                 [&](int i) { return axis(i).memory.velocity; });
    channels.add(joints, "effort", "N m or N", [&](int i) { return axis(i).effort; });
  }
  RobotMatrices matrices(robot, w);
  const std::int64_t count = matrices.coordinates();
  const std::array<std::int64_t, 2> inner{6, count};
  ChannelGroup group{"robots", robot.name, Cadence::frame, count, names.coordinates};
  if (robot.records_gravity_torque) {
    channels.add(group, "gravity_torque", "N m or N",
                 [&](int i) { return matrices.gravity_torque(i); });
  }
  if (robot.records_mass_matrix) {
    group.items = count * count;
    group.inner = std::span(inner).last(1);
    channels.add(group, "mass_matrix", "kg m^2, kg m or kg",
                 [&](int i) { return matrices.mass_matrix(i); });
  }
  if (robot.records_jacobian) {
    group = {"robots",    robot.name, Cadence::frame, count * 6 * robot.links.count,
             names.links, inner};
    channels.add(group, "jacobian", "m or 1", [&](int i) { return matrices.jacobian(i); });
  }
}

void declare_deformable_channels(auto& channels, const DeformableLayout& layout,
                                 const Deformable& own, const Arrays& w) {
  const std::int32_t first = own.nodes.first;
  ChannelGroup group{layout.group, layout.name, Cadence::episode, own.nodes.count};
  channels.add(group, "mass", "kg", [&](int i) { return w.node_params[first + i].mass; });
  group.cadence = Cadence::frame;
  channels.add(group, "position", "m",
               [&](int i) { return to_float(w.nodes[first + i].position); });
  channels.add(group, "velocity", "m/s", [&](int i) {
    return is_node_alive(w, first + i) ? w.nodes[first + i].velocity : Vec3f{};
  });
  if (is_particles(own.method)) {
    channels.add(group, "pressure", "Pa", [&](int i) { return w.nodes[first + i].pressure; });
    channels.add(group, "alive", "",
                 [&](int i) { return stored_flag(is_node_alive(w, first + i)); });
  }
  if (own.points.first != first) {
    group.items = own.points.count;
    channels.add(group, "surface", "m",
                 [&](int i) { return to_float(EnvNodes(w, 0, 1).origin(own.points.first + i)); });
  }
  if (!own.records_stress) return;
  group.items = own.cells.count;
  channels.add(group, "stress", "Pa", [&](int i) {
    return BlockAccess<float>{i %
                              block_lanes}(w.cell_stresses[(own.cells.first + i) / block_lanes]);
  });
}

template <std::size_t Columns>
void list_index_table(Layout& layout, std::string path,
                      const std::vector<std::array<std::int32_t, Columns>>& rows) {
  if (rows.empty()) return;
  IndexTable& table = layout.tables.emplace_back(IndexTable{std::move(path), Columns});
  for (const auto& row : rows) table.indices.insert(table.indices.end(), row.begin(), row.end());
}

void declare_channels(auto& channels, const Model& model, const ChannelSource& source,
                      std::span<const QueryResult> answers) {
  declare_body_channels(channels, model, source.episode);
  if (!model.character_names.empty()) declare_character_channels(channels, model, source.episode);
  if (!model.vehicle_names.empty()) declare_vehicle_channels(channels, model, source.episode);
  if (model.record_contacts) declare_contact_channels(channels, source);
  if (model.has_triggers) declare_trigger_channels(channels, source);
  if (!model.joint_names.empty()) declare_joint_channels(channels, model, source.episode);
  declare_sensor_channels(channels, model, source.episode);
  for (const RobotLayout& robot : model.robots.layouts) {
    declare_robot_channels(channels, robot, source.episode);
  }
  if (!model.query_names.empty()) declare_query_channels(channels, model, answers);
  for (const DestructibleLayout& layout : model.destructibles) {
    declare_destructible_channels(channels, layout, source.episode);
  }
  if (!model.destructibles.empty()) declare_break_channels(channels, source);
  const DeformableModel& deformables = model.deformables;
  for (std::size_t i = 0; i < deformables.all.size(); ++i) {
    declare_deformable_channels(channels, deformables.layouts[i], deformables.all[i],
                                source.episode);
  }
}

}  // namespace

Layout world_layout(const Model& model) {
  const Arrays unread{};
  channel_walk::LayoutLister lister;
  declare_channels(lister, model, {unread}, {});
  lister.layout.name_lists.push_back({"bodies/name", model.body_names});
  for (const NameList& list : {NameList{"joints/name", model.joint_names},
                               {"queries/name", model.query_names},
                               {"characters/name", model.character_names},
                               {"vehicles/name", model.vehicle_names},
                               {"wheels/name", model.wheel_names}}) {
    if (!list.names.empty()) lister.layout.name_lists.push_back(list);
  }
  for (const RobotLayout& robot : model.robots.layouts) list_robot_names(robot, lister.layout);
  for (const DeformableLayout& own : model.deformables.layouts) {
    list_index_table(lister.layout, own.group + "/" + own.name + "/triangles", own.triangles);
    list_index_table(lister.layout, own.group + "/" + own.name + "/cells", own.cells);
  }
  return lister.layout;
}

void fill_channels(const Model& model, const ChannelSource& source, Cadence cadence,
                   ChannelData& data) {
  channel_walk::ChannelFiller filler(cadence, data);
  std::vector<QueryResult> answers;
  if (cadence == Cadence::frame) {
    for (const QueryParams& query : source.episode.queries) {
      answers.push_back(answer_query(source.episode, query));
    }
  }
  declare_channels(filler, model, source, answers);
}

}  // namespace kiln
