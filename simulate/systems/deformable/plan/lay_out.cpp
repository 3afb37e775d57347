// Puts the rest meshes of a scene into the flat arrays of topology.h.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cassert>
#include <cmath>
#include <map>

#include "simulate/systems/deformable/plan/lay_out_surfaces.h"
#include "simulate/systems/deformable/plan/particle_keys.h"

namespace kiln::deformable {
namespace {

using CornerLists = std::vector<std::vector<std::int32_t>>;

std::int32_t in_blocks(std::size_t count) {
  return static_cast<std::int32_t>((count + block_lanes - 1) / block_lanes);
}

bool bends(const DeformablePlan& plan) {
  const auto& keys = keys_of<ClothKeys>();
  const Setting* bending = plan.entry->find(keys.bending);
  return bending == nullptr || bending->numbers[0].variable != nullptr ||
         bending->numbers[0].constant > 0;
}

class ElementLayout {
 public:
  ElementLayout(std::span<const DeformablePlan> plans, DeformableModel& model)
      : plans_(plans), model_(model), n_(model.sizes) {}

  void lay_out() {
    for_owners([&](std::int32_t owner) { add_nodes(owner); });
    finish_nodes();
    for_owners([&](std::int32_t owner) { add_cells(owner); });
    // NodalVolumeStrain finds a cell from the index of its impulse slot.
    assert(n_.impulse_slots == std::ssize(model_.cells) * 4 * block_lanes);
    n_.explicit_springs = add_springs(forces_, Method::forward_euler, Method::semi_implicit);
    n_.iterated_springs = add_springs(springs_, Method::implicit, Method::jacobi);
    add_coloured_edges();
    for_owners([&](std::int32_t owner) { add_hinges(owner); });
    for_owners([&](std::int32_t owner) { add_faces(owner, rest_mesh(owner).membranes); });
    n_.membranes = static_cast<std::int32_t>(model_.faces.size());
    for_owners([&](std::int32_t owner) {
      const SampledEntry given(*plans_[owner].entry);
      if (given.has(keys_.wind) || given.has(keys_.pressure))
        add_faces(owner, rest_mesh(owner).faces);
    });
    n_.aero_faces = static_cast<std::int32_t>(model_.faces.size()) - n_.membranes;
    n_.hinges = static_cast<std::int32_t>(model_.hinges.size());
    n_.cells = static_cast<std::int32_t>(model_.cells.size());
    if (std::ranges::any_of(model_.all, &Deformable::records_stress)) n_.stressed_cells = n_.cells;
    model_.forces = flattened(forces_);
    model_.springs = flattened(springs_);
  }

 private:
  template <class Visit>
  void for_owners(Visit visit) const {
    for (std::int32_t owner = 0; owner < std::ssize(plans_); ++owner) visit(owner);
  }
  const RestMesh& rest_mesh(std::int32_t owner) const { return *plans_[owner].rest_mesh; }

  void pad_nodes(std::int32_t owner, std::int32_t blocks) {
    model_.owners.insert(model_.owners.end(), blocks, owner);
    model_.rest.resize(model_.owners.size() * block_lanes);
    model_.measures.resize(model_.rest.size());
  }

  void add_nodes(std::int32_t owner) {
    const RestMesh& own = rest_mesh(owner);
    const SampledEntry given(*plans_[owner].entry);
    const Range nodes{static_cast<std::int32_t>(model_.rest.size()),
                      static_cast<std::int32_t>(own.nodes.size())};
    Deformable& added = model_.all.emplace_back(
        Deformable{.method = own.method, .nodes = nodes, .points = nodes, .iterations = 1});
    for (const Vec3f& node : own.nodes) model_.rest.push_back({node, 0});
    for (const double measure : own.measures)
      model_.measures.push_back(static_cast<float>(measure));
    pad_nodes(owner, in_blocks(own.nodes.size()));
    if (is_particles(own.method)) return;

    assert(nodes.first == n_.particles.first);  // Particles come after all other nodes.
    n_.particles.first = static_cast<std::int32_t>(model_.rest.size());
    added.self_collides = given[elastic_keys(own.method).self_collision];
    added.inflated = given.has(keys_.pressure);
    added.records_stress = !given[keys_of<SoftBodyKeys>().record].empty();
    if (is_cloth(own.method)) {
      added.iterations = static_cast<std::int32_t>(
          given[own.method == Method::jacobi ? keys_.jacobi_iterations : keys_.iterations]);
    }
    n_.has_pressure = n_.has_pressure || added.inflated;
    n_.has_inner_damping =
        n_.has_inner_damping || given.has(elastic_keys(own.method).internal_damping);
  }

  void finish_nodes() {
    n_.count = static_cast<std::int32_t>(plans_.size());
    if (is_particles(model_.all.back().method)) pad_nodes(n_.count - 1, 1);
    n_.nodes = static_cast<std::int32_t>(model_.rest.size());
    n_.particles.count = n_.nodes - n_.particles.first;
    forces_.resize(n_.nodes);
    springs_.resize(n_.nodes);
  }

  /// Calls `fill(block, lanes, element)` for each lane. With `lists`, nodes gather its impulses.
  template <class BlockType, class Element, class Fill>
  void add_blocks(std::int32_t owner, std::span<const Element> elements,
                  std::vector<BlockType>& blocks, CornerLists* lists, Fill fill) {
    constexpr int corners = std::tuple_size_v<decltype(Element::nodes)>;
    const std::int32_t base = model_.all[owner].nodes.first;
    for (std::size_t first = 0; first < elements.size(); first += block_lanes) {
      const auto count =
          static_cast<std::int32_t>(std::min<std::size_t>(block_lanes, elements.size() - first));
      BlockType& block = blocks.emplace_back();
      block.ends = {owner, count, n_.edge_vectors, n_.impulse_slots};
      for (int lane = 0; lane < block_lanes; ++lane) {
        const Element& element = elements[first + (lane < count ? lane : 0)];
        fill(block, BlockAccess<float>{lane}, element);
        for (int k = 0; k < corners; ++k) {
          const std::int32_t node = block.ends.nodes[k][lane] = base + element.nodes[k];
          if (lists != nullptr && lane < count)
            (*lists)[node].push_back(n_.impulse_slots + k * block_lanes + lane);
        }
      }
      for (int i = block_lanes; i < corners * block_lanes; ++i) {
        const int lane = i % block_lanes;
        model_.edge_vector_ends.push_back(
            {block.ends.nodes[0][lane], block.ends.nodes[i / block_lanes][lane]});
      }
      n_.edge_vectors += corners - 1;
      if (lists != nullptr) n_.impulse_slots += corners * block_lanes;
    }
  }

  void add_cells(std::int32_t owner) {
    const RestMesh& own = rest_mesh(owner);
    std::vector<RestElement<4>> cells(own.cells.size());
    std::ranges::transform(own.cells, cells.begin(),
                           [](const auto& cell) { return RestElement<4>{cell}; });
    model_.all[owner].cells = {static_cast<std::int32_t>(model_.cells.size()) * block_lanes,
                               static_cast<std::int32_t>(cells.size())};
    add_blocks<CellBlock, RestElement<4>>(
        owner, cells, model_.cells, &forces_, [&](CellBlock& block, auto at, const auto& cell) {
          const Mat3d gradients = cell_gradients(own, cell.nodes);
          at.store(block.volume, static_cast<float>(1 / (6 * determinant(gradients))));
          for (int k = 0; k < 3; ++k) at.store(block.gradients[k], to_float(gradients[k]));
        });
  }

  /// All of `edges` are of one kind.
  void add_edges(std::int32_t owner, std::span<const RestEdge> edges, CornerLists* lists) {
    const RestMesh& own = rest_mesh(owner);
    add_blocks(
        owner, edges, model_.edges, lists, [&](EdgeBlock& block, auto at, const RestEdge& edge) {
          block.kind = edge.kind;
          at.store(block.length,
                   static_cast<float>(length(own.at(edge.nodes[1]) - own.at(edge.nodes[0]))));
          at.store(block.weight, static_cast<float>(edge.weight));
        });
  }

  /// Jacobi under-relaxation: an edge's weight falls with the valence of its nodes.
  static void weigh_for_jacobi(std::vector<RestEdge>& edges, std::size_t nodes) {
    std::vector<int> valences(nodes);
    for (const RestEdge& edge : edges) {
      for (const std::int32_t node : edge.nodes) ++valences[node];
    }
    for (RestEdge& edge : edges) {
      edge.weight = 1 / (0.75 * std::max(valences[edge.nodes[0]], valences[edge.nodes[1]]));
    }
  }

  Range add_springs(CornerLists& lists, Method one, Method other) {
    const auto first = static_cast<std::int32_t>(model_.edges.size());
    for_owners([&](std::int32_t owner) {
      const RestMesh& own = rest_mesh(owner);
      if (own.method != one && own.method != other) return;
      std::vector<RestEdge> weighed = own.edges;
      if (own.method == Method::jacobi) weigh_for_jacobi(weighed, own.nodes.size());
      for (const EdgeKind kind : {EdgeKind::stretch, EdgeKind::shear, EdgeKind::bend}) {
        std::vector<RestEdge> edges = weighed;
        std::erase_if(edges, [&](const RestEdge& edge) { return edge.kind != kind; });
        if (kind != EdgeKind::bend || bends(plans_[owner])) add_edges(owner, edges, &lists);
      }
    });
    return {first, static_cast<std::int32_t>(model_.edges.size()) - first};
  }

  /// Greedy graph colouring, one family of edges after another.
  std::vector<std::vector<RestEdge>> colour_edges(std::int32_t owner) const {
    const RestMesh& own = rest_mesh(owner);
    std::vector<std::vector<RestEdge>> colours;
    std::vector<std::uint64_t> taken(own.nodes.size());
    std::size_t first = 0;
    for (const RestEdge& edge : own.edges) {
      if (!colours.empty() && colours[first][0].family != edge.family) first = colours.size();
      const std::uint64_t used = taken[edge.nodes[0]] | taken[edge.nodes[1]];
      const std::size_t colour = first + std::countr_one(used >> first);
      if (colour + 1 >= max_edge_colours) {
        throw InputError(plans_[owner].entry->mark.location(),
                         fmt::format("cloth '{}' has too many edges on one vertex to colour them",
                                     plans_[owner].name),
                         "remesh it, or use the method fem or jacobi");
      }
      for (const std::int32_t node : edge.nodes) taken[node] |= std::uint64_t{1} << colour;
      colours.resize(std::max(colours.size(), colour + 1));
      colours[colour].push_back(edge);
    }
    return colours;
  }

  void add_coloured_edges() {
    std::map<std::int32_t, std::vector<std::vector<RestEdge>>> coloured;
    for_owners([&](std::int32_t owner) {
      if (rest_mesh(owner).method != Method::pbd && rest_mesh(owner).method != Method::xpbd) return;
      coloured[owner] = colour_edges(owner);
      n_.colours = std::max(n_.colours, static_cast<std::int32_t>(coloured[owner].size()));
      n_.edge_iterations = std::max(n_.edge_iterations, model_.all[owner].iterations);
    });
    n_.colour_starts[0] = static_cast<std::int32_t>(model_.edges.size());
    for (std::int32_t colour = 0; colour < n_.colours; ++colour) {
      for (const auto& [owner, colours] : coloured) {
        if (colour < std::ssize(colours)) add_edges(owner, colours[colour], nullptr);
      }
      n_.colour_starts[colour + 1] = static_cast<std::int32_t>(model_.edges.size());
    }
    n_.coloured_edges = {n_.colour_starts[0], n_.colour_starts[n_.colours] - n_.colour_starts[0]};
  }

  void add_hinges(std::int32_t owner) {
    const RestMesh& own = rest_mesh(owner);
    if (!bends(plans_[owner])) return;
    add_blocks<HingeBlock, RestElement<4>>(
        owner, own.hinges, model_.hinges, &forces_,
        [&](HingeBlock& block, auto at, const auto& hinge) {
          const auto side = [&](int k) { return own.at(hinge.nodes[k]) - own.at(hinge.nodes[0]); };
          const double square = length_squared(side(1));
          const Vec3d a = cross(side(1), side(2));
          const Vec3d b = cross(side(3), side(1));
          const double unit = 1 / (length(a) * length(b));
          const double thinner = min(length_squared(a), length_squared(b)) / (square * square);
          at.store(block.weight, static_cast<float>(hinge.weight));
          at.store(block.cosine, static_cast<float>(dot(a, b) * unit));
          at.store(block.sine, static_cast<float>(dot(a, side(3)) * sqrt(square) * unit));
          at.store(block.thinnest, static_cast<float>(max(0.5 * thinner, 1e-8)));
        });
  }

  void add_faces(std::int32_t owner, std::span<const RestElement<3>> faces) {
    const RestMesh& own = rest_mesh(owner);
    add_blocks(owner, faces, model_.faces, &forces_,
               [&](FaceBlock& block, auto at, const auto& face) {
                 const Vec3d base = own.at(face.nodes[1]) - own.at(face.nodes[0]);
                 const Vec3d apex = own.at(face.nodes[2]) - own.at(face.nodes[0]);
                 at.store(block.weight, static_cast<float>(face.weight));
                 at.store(block.inverse_base, static_cast<float>(1 / length(base)));
                 at.store(block.apex_x, static_cast<float>(dot(base, apex) / length(base)));
                 at.store(block.inverse_height,
                          static_cast<float>(length(base) / length(cross(base, apex))));
               });
  }

  std::vector<Range> flattened(const CornerLists& lists) {
    std::vector<Range> ranges;
    ranges.reserve(lists.size());
    for (const std::vector<std::int32_t>& list : lists) {
      ranges.push_back({static_cast<std::int32_t>(model_.corners.size()),
                        static_cast<std::int32_t>(list.size())});
      model_.corners.insert(model_.corners.end(), list.begin(), list.end());
    }
    return ranges;
  }

  const ClothKeys& keys_ = keys_of<ClothKeys>();
  std::span<const DeformablePlan> plans_;
  DeformableModel& model_;
  DeformableSizes& n_;
  CornerLists forces_, springs_;
};

void size_particle_lists(std::span<const DeformablePlan> plans, DeformableSizes& n) {
  constexpr double most_neighbours = 80;  // A lattice at rest has 32.
  const auto& keys = keys_of<ParticleKeys>();
  double finest = 1e300;
  double coarsest = 0;
  for (const DeformablePlan& plan : plans) {
    if (!is_particles(plan.rest_mesh->method)) continue;
    const SampledEntry given(*plan.entry);
    const auto may_be_set = [&](const Key& key) {
      const Quantity& number = given.setting(key).numbers[0];
      return number.variable != nullptr || number.constant > 0;
    };
    n.has_grains = n.has_grains || plan.rest_mesh->method == Method::granular;
    n.has_tension = n.has_tension || may_be_set(keys.surface_tension);
    n.has_traits = coarsest > 0 || n.has_grains || n.has_tension || may_be_set(keys.cohesion);
    n.has_emitters = n.has_emitters || !plan.rest_mesh->births.empty();
    finest = min(finest, plan.rest_mesh->feature_size);
    coarsest = max(coarsest, plan.rest_mesh->feature_size);
    if (coarsest <= 2.001 * finest) continue;
    throw InputError(given.where(keys.spacing),
                     fmt::format("particles have spacings of {:g} and {:g} m", finest, coarsest),
                     "keep them within a factor of 2");
  }
  if (coarsest == 0) return;
  const double ratio = coarsest / finest;
  n.neighbours = static_cast<std::int32_t>(most_neighbours * ratio * ratio * ratio);
  n.grid_cells = static_cast<std::int32_t>(std::bit_ceil(std::max(n.particles.count / 2U, 256U)));
  assert(n.grid_cells % cells_per_run == 0);
}

}  // namespace

void lay_out_deformables(std::span<const DeformablePlan> plans, DeformableModel& model) {
  ElementLayout(plans, model).lay_out();
  lay_out_surfaces(plans, model);
  size_particle_lists(plans, model.sizes);
}

}  // namespace kiln::deformable
