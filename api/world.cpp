#include <fmt/core.h>
#include <kiln/world.h>

#include <algorithm>
#include <utility>

#include "api/data.h"
#include "api/guard.h"
#include "simulate/geometry/public_values.h"
#include "simulate/run/env_episode.h"
#include "simulate/run/rows.h"
#include "simulate/schema/scalar_text.h"
#include "simulate/systems/articulation/model.h"
#include "simulate/world/direct_access.h"

namespace kiln {
namespace {

static_assert(sizeof(api::BodyState) == sizeof(ColumnState));
static_assert(sizeof(api::RobotJoint) == sizeof(articulation::AxisExchange));

/// An episode's number is one word of the random stream's counter.
constexpr std::int64_t episode_limit = std::int64_t{1} << 32;

WorldOptions engine_options(const Model& model, const api::WorldOptions& given) {
  if (given.envs < 1 || given.threads < 1 || given.threads > 4096) {
    throw InputError({}, "envs must be at least 1, and threads from 1 to 4096", "");
  }
  constexpr Backend backends[] = {Backend::cpu, Backend::cuda, Backend::check};
  return {.backend = usable_backend(model, backends[static_cast<int>(given.backend)]),
          .envs = given.envs,
          .threads = given.threads,
          .device = given.device,
          .stream = given.stream};
}

QueryParams engine_query(const api::Query& query) {
  const Posed pose = from_public(query.pose);
  QueryParams params{.type = static_cast<QueryType>(query.kind),
                     .pose = {pose.position, normalized(pose.orientation)},
                     .direction = single(api::normalized(query.path)),
                     .distance = static_cast<float>(api::length(query.path)),
                     .mask = query.mask,
                     .triggers = query.triggers};
  if (!is_finite(transform(params.pose, from_public(query.path))) || !is_finite(params.distance)) {
    throw InputError({}, "a query's pose or path is not finite", "");
  }
  if (query.kind != api::Query::Kind::raycast) params.shape = primitive_shape(query.shape);
  return params;
}

}  // namespace

namespace api {

struct World::Data {
  Data(std::shared_ptr<const Scene::Data> source, const api::WorldOptions& given)
      : scene(std::move(source)),
        options(engine_options(scene->built.model, given)),
        world(make_world(scene->built.model, options)),
        direct(*world->direct_access()),
        layout_with_actions(scene->layout) {
    add_action_channels(scene->built.controls, layout_with_actions);
    frame.resize(layout_with_actions.channels.size());
    for (int env = 0; env < options.envs; ++env) {
      envs.emplace_back(*world, env, scene->built.controls, frame);
      start(env, env);
    }
  }

  int checked(int env) const {
    if (env >= 0 && env < options.envs) return env;
    throw InputError({}, fmt::format("there is no env {} in a world of {}", env, options.envs),
                     "count from 0");
  }

  void check_size(std::size_t given, std::size_t each, std::string_view things) const {
    if (given == each * envs.size()) return;
    throw InputError({},
                     fmt::format("the array has {} items, and {} envs of {} {} need {}", given,
                                 envs.size(), each, things, each * envs.size()),
                     "");
  }
  void check_bodies(std::size_t given) const {
    check_size(given, scene->built.model.body_names.size(), "bodies");
  }
  void check_robot_joints(std::size_t given) const {
    check_size(given, articulation::model_of(scene->built.model).joint_axes(), "joints");
  }
  void check_inputs(std::size_t given) const {
    check_size(given, scene->built.model.inputs.size(), "inputs");
  }

  void start(int env, std::int64_t episode) {
    if (episode < 0 || episode >= episode_limit) {
      throw InputError({}, fmt::format("episode {} is not from 0 to 2^32 - 1", episode), "");
    }
    envs[env].begin(episode, sample_episode(scene->scene, scene->built, episode));
  }

  void step() {
    for (EnvEpisode& episode : envs) episode.act({});
    world->step();
    for (EnvEpisode& episode : envs) episode.count_step();
  }

  std::optional<std::string> termination(int env) {
    for (std::size_t i = terminations.size(); i < scene->scene.terminate.size(); ++i) {
      terminations.emplace_back(scene->scene.terminate[i], layout_with_actions);
    }
    envs[env].forget_readings();  // The caller may have written states since.
    const Condition* condition = envs[env].termination(terminations);
    return condition != nullptr ? std::optional(condition->name) : std::nullopt;
  }

  /// Appends the values.
  void read_channel(std::string_view path, int env, std::vector<double>& values) {
    const Layout& layout = scene->layout;
    const std::optional<std::size_t> index = find_channel(layout, path);
    if (!index) {
      throw InputError({}, fmt::format("there is no channel '{}'", path),
                       suggest_name(path, channel_paths(layout)));
    }
    const kiln::Channel& channel = layout.channels[*index];
    if (channel.cadence == Cadence::episode) world->read_episode(env, rows);
    if (channel.cadence == Cadence::frame) world->read_frame(env, rows);
    if (channel.cadence == Cadence::event) world->read_events(env, rows);
    for (std::size_t i = 0; i < rows[*index].size() / element_size(channel.type); ++i) {
      values.push_back(element_at(channel.type, rows[*index], i));
    }
  }

  std::vector<std::byte> save(int env) {
    std::vector<std::byte> bytes;
    Packer packer(bytes);
    packer.put(scene->digest);
    packer.put(envs[env].number());
    packer.put(envs[env].step());
    packer.put_list(world->save(env));
    return bytes;
  }

  /// Only with its episode's samples in place can a state be checked, so a bad one is taken back.
  void restore(int env, std::span<const std::byte> bytes) {
    const bool is_sound = !world->fault(env);
    const std::vector<std::byte> former = save(env);
    try {
      replace(env, bytes);
    } catch (const InputError&) {
      if (is_sound) replace(env, former);
      throw InputError({}, "the saved state does not fit this scene",
                       "pass what World::save() gave for the same scene, seed and overrides");
    }
  }

  void replace(int env, std::span<const std::byte> bytes) {
    Unpacker unpacker(bytes);
    Unpacker::require(unpacker.take<std::uint64_t>() == scene->digest);
    const auto episode = unpacker.take<std::int64_t>();
    const auto steps = unpacker.take<std::int64_t>();
    std::vector<std::byte> state;
    unpacker.take_list(state);
    Unpacker::require(steps >= 0 && steps < INT64_MAX / 2);
    start(env, episode);
    envs[env].restore(steps, state);
  }

  std::shared_ptr<const Scene::Data> scene;
  kiln::WorldOptions options;
  std::unique_ptr<kiln::World> world;
  DirectAccess& direct;
  Layout layout_with_actions;  ///< As a condition reads it.
  ChannelData frame;           ///< In that layout.
  std::vector<EnvEpisode> envs;
  ChannelData rows;
  std::vector<BoundCondition> terminations;  ///< Bound at first use.
};

World::World(const Scene& scene, const WorldOptions& options)
    : data_(guarded([&] { return std::make_shared<Data>(scene.data(), options); })) {}
World::World(World&&) noexcept = default;
World& World::operator=(World&&) noexcept = default;
World::~World() = default;

Backend World::backend() const {
  if (data_->options.backend == kiln::Backend::cpu) return Backend::cpu;
  return data_->options.backend == kiln::Backend::cuda ? Backend::cuda : Backend::check;
}

int World::envs() const { return data_->options.envs; }

void World::reset(int env, std::int64_t episode) {
  guarded([&] { data_->start(data_->checked(env), episode); });
}

void World::step(std::int64_t steps) {
  guarded([&] {
    for (std::int64_t taken = 0; taken < steps; ++taken) data_->step();
  });
}

std::int64_t World::episode(int env) const {
  return guarded([&] { return data_->envs[data_->checked(env)].number(); });
}

std::int64_t World::steps_taken(int env) const {
  return guarded([&] { return data_->envs[data_->checked(env)].step(); });
}

std::optional<std::string> World::termination(int env) {
  return guarded([&] { return data_->termination(data_->checked(env)); });
}

std::optional<std::string> World::fault(int env) {
  return guarded([&] { return data_->envs[data_->checked(env)].fault(); });
}

void World::read_bodies(std::span<BodyState> states, Memory memory) {
  guarded([&] {
    data_->check_bodies(states.size());
    data_->direct.read_states("bodies", states.data(), memory == Memory::device);
  });
}

void World::write_bodies(std::span<const BodyState> states, Memory memory) {
  guarded([&] {
    data_->check_bodies(states.size());
    data_->direct.write_states("bodies", states.data(), memory == Memory::device);
  });
}

void World::read_robot_joints(std::span<RobotJoint> joints, Memory memory) {
  guarded([&] {
    data_->check_robot_joints(joints.size());
    data_->direct.read_states("robot_joints", joints.data(), memory == Memory::device);
  });
}

void World::write_robot_joints(std::span<const RobotJoint> joints, Memory memory) {
  guarded([&] {
    data_->check_robot_joints(joints.size());
    data_->direct.write_states("robot_joints", joints.data(), memory == Memory::device);
  });
}

void World::read_inputs(std::span<float> inputs, Memory memory) {
  guarded([&] {
    data_->check_inputs(inputs.size());
    data_->direct.read_states("inputs", inputs.data(), memory == Memory::device);
  });
}

void World::write_inputs(std::span<const float> inputs, Memory memory) {
  guarded([&] {
    data_->check_inputs(inputs.size());
    if (memory == Memory::host &&
        !std::ranges::all_of(inputs, [](float x) { return is_finite(x); })) {
      throw InputError({}, "an input is not finite", "");
    }
    data_->direct.write_states("inputs", inputs.data(), memory == Memory::device);
  });
}

std::vector<double> World::read_channel(std::string_view path, int env) {
  std::vector<double> values;
  guarded([&] { data_->read_channel(path, data_->checked(env), values); });
  return values;
}

std::vector<double> World::read_channel(std::string_view path) {
  std::vector<double> values;
  guarded([&] {
    for (int env = 0; env < envs(); ++env) data_->read_channel(path, env, values);
  });
  return values;
}

std::vector<QueryResult> World::query(int env, std::span<const Query> queries) {
  return guarded([&] {
    std::vector<QueryParams> asked;
    asked.reserve(queries.size());
    for (const Query& query : queries) asked.push_back(engine_query(query));
    std::vector<QueryResult> results;
    for (const kiln::QueryResult& found : data_->direct.query(data_->checked(env), asked)) {
      results.push_back({found.body, found.count, found.distance, to_public(found.position),
                         to_public(found.normal), found.deformable});
    }
    return results;
  });
}

std::vector<std::byte> World::save(int env) {
  return guarded([&] { return data_->save(data_->checked(env)); });
}

void World::restore(int env, std::span<const std::byte> state) {
  guarded([&] { data_->restore(data_->checked(env), state); });
}

std::shared_ptr<void> World::allocate(std::size_t bytes) {
  return guarded([&] {
    return std::shared_ptr<void>(
        data_->direct.plain_memory().allocate(bytes),
        [data = data_](void* allocation) { data->direct.plain_memory().release(allocation); });
  });
}

void World::upload(void* device, std::span<const std::byte> host) {
  guarded([&] { data_->direct.plain_memory().upload(device, host.data(), host.size()); });
}

void World::download(std::span<std::byte> host, const void* device) {
  guarded([&] { data_->direct.plain_memory().download(host.data(), device, host.size()); });
}

}  // namespace api
}  // namespace kiln
