#pragma once

#include <array>
#include <string>
#include <vector>

#include "simulate/systems/deformable/data/sink.h"
#include "simulate/systems/deformable/data/state.h"

namespace kiln::deformable {

struct DeformableLayout {
  std::string name;
  std::string group;                                   ///< "cloths", "soft_bodies" or "particles".
  std::vector<std::array<std::int32_t, 3>> triangles;  ///< Counted from its first point.
  std::vector<std::array<std::int32_t, 4>> cells;      ///< Counted from its first node.
};

/// Owns the arrays of DeformableView, which gives their shapes.
struct DeformableModel {
  /// `copy` takes a `const std::vector<T>&` and returns a `Span<const T>`.
  template <class Copy>
  DeformableView view_through(Copy&& copy) const {
    return {
        copy(all),        copy(owners),           copy(rest),    copy(measures), copy(collidable),
        copy(embeddings), copy(edge_vector_ends), copy(edges),   copy(hinges),   copy(faces),
        copy(cells),      copy(forces),           copy(springs), copy(corners),  copy(primitives),
        copy(exclusions)};
  }

  DeformableSizes sizes{};
  std::vector<DeformableLayout> layouts;
  std::vector<Deformable> all;
  std::vector<std::int32_t> owners;
  std::vector<NodeVector<float>> rest;
  std::vector<float> measures;
  std::vector<std::uint8_t> collidable;
  std::vector<Embedding> embeddings;
  std::vector<EdgeVectorEnds> edge_vector_ends;
  std::vector<EdgeBlock> edges;
  std::vector<HingeBlock> hinges;
  std::vector<FaceBlock> faces;
  std::vector<CellBlock> cells;
  std::vector<Range> forces, springs;
  std::vector<std::int32_t> corners;
  std::vector<Primitive> primitives;
  std::vector<CollisionExclusion> exclusions;
  std::int32_t sinks = 0;
  bool carries_emitters = false;
};

/// The sampled parameters and initial state of one episode's deformables.
struct DeformableEpisodeParams {
  DeformableSpace space{};
  std::vector<DeformableParams> all;
  std::vector<NodeParams> nodes;
  std::vector<NodeState> first_states;
  std::vector<Attachment> attachments;
  std::vector<Sink> sinks;
  std::vector<EmitterCarrier> emitter_carriers;
};

auto& model_of(auto& model) { return model.systems.template get<DeformableModel>(); }
auto& params_of(auto& params) { return params.systems.template get<DeformableEpisodeParams>(); }

}  // namespace kiln::deformable
