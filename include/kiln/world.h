// Steps a scene's episodes side by side. An episode has the same bits as in `kiln simulate`.
#pragma once

#include <kiln/primitive.h>
#include <kiln/scene.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::api {

enum class Backend : std::uint8_t { cpu, cuda, check };

/// None of these changes a result.
struct WorldOptions {
  Backend backend = Backend::cpu;
  int envs = 1;
  int threads = 1;  ///< That share each step.
  int device = 0;   ///< Which of the visible GPUs.
  /// A cudaStream_t of that GPU. The world's work follows what is queued there. Null is the default
  /// stream.
  void* stream = nullptr;
};

/// Where an array lies. `device` is the GPU's memory under `cuda`, and the host's under `cpu`.
enum class Memory : std::uint8_t { host, device };

/// One coordinate of a robot's joint [rad or m].
struct RobotJoint {
  double position = 0;
  double velocity = 0;
};

struct Query {
  enum class Kind : std::uint8_t { raycast, sweep, overlap };

  Kind kind = Kind::raycast;
  Pose pose;                 ///< Where the ray or the shape starts.
  Vec3 path;                 ///< How far a ray or a sweep goes.
  Primitive shape;           ///< A ray has none.
  std::uint32_t mask = ~0U;  ///< It finds bodies whose `group` shares a bit with this.
  bool triggers = false;     ///< Whether it finds triggers too.
};

/// The first hit of a ray or a sweep, or the deepest overlap.
struct QueryResult {
  int body = -1;        ///< -1 if no body was found.
  int count = 0;        ///< How many bodies lie on the whole path, or overlap the shape.
  double distance = 0;  ///< To the hit. For an overlap, the separation, which is negative [m].
  Vec3 position;        ///< On the body.
  Vec3 normal;          ///< Out of it.
  /// In place of `body`: a cloth, a soft body or a rod, counted in that order.
  int deformable = -1;
};

/// One thread uses a world at a time. Each call has finished its work when it returns.
class KILN_EXPORT World {
 public:
  /// Env i starts episode i.
  explicit World(const Scene& scene, const WorldOptions& options = {});
  World(World&&) noexcept;
  World& operator=(World&&) noexcept;
  ~World();

  /// A scene that uses a plug-in steps on the CPU even if `cuda` was asked for.
  Backend backend() const;
  int envs() const;

  /// Starts an episode in an env, with that episode's random draws.
  void reset(int env, std::int64_t episode);
  /// Advances every env. When an episode ends is for the caller to decide.
  void step(std::int64_t steps = 1);
  std::int64_t episode(int env) const;
  std::int64_t steps_taken(int env) const;
  /// The name of the first of the scene's `terminate:` conditions that holds now.
  std::optional<std::string> termination(int env);
  /// Why an env has stopped, such as a state that is not finite.
  std::optional<std::string> fault(int env);

  /// One state for each body of each env, env after env.
  void read_bodies(std::span<BodyState> states, Memory memory = Memory::host);
  /// Changes the bodies whose states differ from what read_bodies() gives now. Of a robot only the
  /// base counts, and of a character only the position. Throws Error, and changes none, if one is
  /// not finite, or is a chunk or has keyframes.
  void write_bodies(std::span<const BodyState> states, Memory memory = Memory::host);

  /// One for each of Scene::robot_joint_names() in each env. Links and mimic joints follow a write.
  void read_robot_joints(std::span<RobotJoint> joints, Memory memory = Memory::host);
  void write_robot_joints(std::span<const RobotJoint> joints, Memory memory = Memory::host);

  /// One number for each of Scene::input_names() in each env. They hold until the program, or
  /// one of the scene's own actions or events, writes them again.
  void read_inputs(std::span<float> inputs, Memory memory = Memory::host);
  void write_inputs(std::span<const float> inputs, Memory memory = Memory::host);

  /// The present values of one of Scene::channels(), or the events of the latest step.
  std::vector<double> read_channel(std::string_view path, int env);
  /// The same for all envs, env after env.
  std::vector<double> read_channel(std::string_view path);

  std::vector<QueryResult> query(int env, std::span<const Query> queries);

  /// An env's whole state, with its episode's number and the memory of plug-ins. It fits any env
  /// of a world of the same scene, on any backend, in the same version of kiln.
  std::vector<std::byte> save(int env);
  /// Throws Error, and leaves the env as it was, for any other bytes.
  void restore(int env, std::span<const std::byte> state);

  /// Device memory, for a program that has no CUDA code of its own. It may outlive the world.
  std::shared_ptr<void> allocate(std::size_t bytes);
  void upload(void* device, std::span<const std::byte> host);
  void download(std::span<std::byte> host, const void* device);

 private:
  struct Data;
  std::shared_ptr<Data> data_;
};

}  // namespace kiln::api
