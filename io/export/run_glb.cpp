#include <array>
#include <map>
#include <tuple>
#include <utility>

#include "io/export/glb_morphs.h"
#include "io/export/ground_squares.h"
#include "io/export/run_scene.h"

namespace kiln {
namespace {

/// A mesh's materials follow these two, which take the body's colour.
enum BodyMaterial : std::uint8_t { outer_material, cut_material, body_material_count };

std::array<float, 4> y_up_rotation(const Quatd& q) {
  const Vec3f axis = to_y_up(to_float(Vec3d{q.x, q.y, q.z}));
  return {axis.x, axis.y, axis.z, static_cast<float>(q.w)};
}

GltfJson posed_node(const std::string& name, const Posed& pose) {
  const Vec3f place = to_y_up(to_float(pose.position));
  return {{"name", name},
          {"translation", {place.x, place.y, place.z}},
          {"rotation", y_up_rotation(pose.orientation)}};
}

ExportModel export_model_of(const RenderMesh& mesh, const Color& color) {
  const Color pale = (color + Color{1, 1, 1}) * 0.5f;
  ExportModel model{.mesh = mesh.geometry, .surface = {.uvs = mesh.surface.uvs}};
  Surface& surface = model.surface;
  surface.materials = {{.name = "body", .base_color = {color.x, color.y, color.z, 1}},
                       {.name = "interior", .base_color = {pale.x, pale.y, pale.z, 1}}};
  for (SurfaceMaterial material : mesh.surface.materials) {
    material.normal_texture = -1;
    if (const std::int32_t texture = material.base_color_texture;
        texture >= 0 && mesh.textures[texture]) {
      const std::string png = encode_png(*mesh.textures[texture]);
      material.base_color_texture = static_cast<std::int32_t>(surface.textures.size());
      surface.textures.push_back({material.name, "image/png", {png.begin(), png.end()}});
    } else {
      material.base_color_texture = -1;
    }
    surface.materials.push_back(material);
  }
  for (std::size_t index = 0; index < mesh.facets.size(); ++index) {
    const Facet& facet = mesh.facets[index];
    const std::int32_t own = mesh.surface.material.empty() ? -1 : mesh.surface.material[index];
    const std::int32_t plain = facet.cut ? cut_material : outer_material;
    surface.normals.push_back(facet.normals);
    surface.material.push_back(own >= 0 ? own + body_material_count : plain);
  }
  return model;
}

/// The keyframes of one body.
struct BodyTrack {
  std::string translations;
  std::string rotations;
  std::string scales;  ///< glTF cannot hide a node, so one that is not there shrinks to nothing.
  Posed pose = Posed::identity();
  std::optional<Posed> first_pose;
  std::size_t hidden_frames = 0;

  void add(const std::optional<Posed>& next) {
    if (next) {
      // Of q and -q, the one nearer the last makes every viewer turn the short way.
      const Quatd q = next->orientation;
      const bool is_far = dot(q, pose.orientation) < 0;
      pose = {next->position, is_far ? Quatd{-q.x, -q.y, -q.z, -q.w} : q};
      if (!first_pose) first_pose = pose;
    } else {
      ++hidden_frames;
    }
    append_binary(translations, to_y_up(to_float(pose.position)));
    append_binary(rotations, y_up_rotation(pose.orientation));
    append_binary(scales, next ? Vec3f{1, 1, 1} : Vec3f{0, 0, 0});
  }
};

class RunGlb {
 public:
  explicit RunGlb(const std::vector<float>& times) : times_(gltf_.add_floats(bytes_of(times), 1)) {
    gltf_.item("accessors", times_).update({{"min", {times.front()}}, {"max", {times.back()}}});
  }

  void add_body(const RecordedBody& body, const BodyTrack& track) {
    GltfJson node = posed_node(body.name, track.first_pose.value_or(body.start));
    const std::vector<RenderInstance>& parts = body.surfaces.instances;
    for (const RenderInstance& part : parts) {
      if (part.mesh->geometry.triangles.empty()) continue;
      const Posed& pose = part.pose;
      if (parts.size() == 1 && length_squared(pose.position) == 0 && pose.orientation.w == 1) {
        node["mesh"] = mesh_of(part, body.name);
      } else {
        GltfJson child = posed_node(body.name + "/part", pose);
        child["mesh"] = mesh_of(part, body.name);
        node["children"].push_back(gltf_.add("nodes", std::move(child)));
      }
    }
    const std::size_t number = gltf_.add("nodes", std::move(node));
    gltf_.add_to_scene(number);
    if (body.is_static) return;
    animate(number, "translation", gltf_.add_floats(track.translations, 3), "LINEAR");
    animate(number, "rotation", gltf_.add_floats(track.rotations, 4), "LINEAR");
    if (track.hidden_frames > 0)
      animate(number, "scale", gltf_.add_floats(track.scales, 3), "STEP");
  }

  bool add_deformable(const RecordedDeformable& deformable, std::span<const NodePositions> frames) {
    const std::optional<std::size_t> mesh = add_morphing_mesh(gltf_, deformable, frames);
    if (!mesh) return false;
    const std::size_t node = gltf_.add("nodes", {{"name", deformable.name}, {"mesh", *mesh}});
    gltf_.add_to_scene(node);
    if (frames.size() == 1) return true;
    if (!weights_) weights_ = add_morph_weights(gltf_, frames.size());
    animate(node, "weights", *weights_, "LINEAR");
    return true;
  }

  std::string encode() && {
    if (animation_.contains("channels")) gltf_.add("animations", std::move(animation_));
    return std::move(gltf_).encode().bytes;
  }

 private:
  /// Instances share a glTF mesh, unless it shows their colours and those differ.
  std::size_t mesh_of(const RenderInstance& part, const std::string& name) {
    const RenderMesh& mesh = *part.mesh;
    const Color color = mesh.surface.materials.empty() ? part.color : Color{0.5f, 0.5f, 0.5f};
    const auto [entry, is_new] = meshes_.try_emplace({&mesh, color.x, color.y, color.z});
    if (!is_new) return entry->second;
    const ExportModel model = export_model_of(mesh, color);
    const std::size_t first_material = gltf_.add_materials(model.surface);
    const GltfJson primitives =
        gltf_.add_primitives(model, {.end_triangle = mesh.facets.size()}, first_material);
    return entry->second = gltf_.add("meshes", {{"name", name}, {"primitives", primitives}});
  }

  void animate(std::size_t node, const char* path, std::size_t values, const char* interpolation) {
    GltfJson& samplers = animation_["samplers"];
    const std::size_t sampler = samplers.size();
    samplers.push_back({{"input", times_}, {"output", values}, {"interpolation", interpolation}});
    animation_["channels"].push_back(
        {{"sampler", sampler}, {"target", {{"node", node}, {"path", path}}}});
  }

  GltfBuilder gltf_;
  std::size_t times_;
  std::optional<std::size_t> weights_;  ///< The morph weights, which all deformables share.
  GltfJson animation_ = {{"name", "episode"}};
  std::map<std::tuple<const RenderMesh*, float, float, float>, std::size_t> meshes_;
};

/// Refuses at once what would fail only after filling the memory.
void check_animation_size(const RecordedEpisode& episode, std::span<const std::int64_t> frames) {
  constexpr std::size_t pose_bytes = 7 * sizeof(float);
  const PosedFrame first = episode.read(frames[0]);
  std::size_t each = episode.deformables.empty() ? 0 : frames.size() * sizeof(float);
  for (std::size_t body = 0; body < first.poses.size(); ++body)
    each += first.poses[body] && !episode.bodies[body].is_static ? pose_bytes : 0;
  for (const RecordedDeformable& deformable : episode.deformables)
    each += morph_bytes(deformable, deformable.surface_positions(first).size());
  check_glb_size(static_cast<double>(each) * static_cast<double>(frames.size()),
                 {episode.recording.name()});
}

}  // namespace

ExportedRun write_run_glb(const RunExcerpt& run, Output& output) {
  const std::vector<std::int64_t> frames = kept_frames(run.recording, run.first_row, run.range);
  RecordedEpisode episode(run.recording, run.first_row);
  check_animation_size(episode, frames);
  bound_grounds(episode, frames);
  const std::vector<RecordedBody>& bodies = episode.bodies;
  std::vector<BodyTrack> tracks(bodies.size());
  std::vector<std::vector<NodePositions>> shapes(episode.deformables.size());
  std::vector<float> times;
  const std::int64_t first_step = step_of_frame(run.recording, run.first_row, frames[0]);
  for (const std::int64_t index : frames) {
    const PosedFrame frame = episode.read(index);
    const auto time = static_cast<float>(static_cast<double>(frame.step - first_step) *
                                         run.recording.header().dt);
    if (!times.empty() && time <= times.back())
      continue;  // A float may not tell late frames apart.
    times.push_back(time);
    for (std::size_t body = 0; body < bodies.size(); ++body) {
      if (!bodies[body].is_static) tracks[body].add(frame.poses[body]);
    }
    for (std::size_t i = 0; i < shapes.size(); ++i)
      shapes[i].push_back(episode.deformables[i].surface_positions(frame));
  }
  RunGlb glb(times);
  ExportedRun exported{.frames = times.size()};
  for (std::size_t body = 0; body < bodies.size(); ++body) {
    if (tracks[body].hidden_frames == times.size()) continue;
    glb.add_body(bodies[body], std::exchange(tracks[body], {}));
    ++exported.objects;
  }
  for (std::size_t i = 0; i < shapes.size(); ++i) {
    if (glb.add_deformable(episode.deformables[i], std::exchange(shapes[i], {})))
      ++exported.objects;
  }
  output.write(std::move(glb).encode());
  return exported;
}

}  // namespace kiln
