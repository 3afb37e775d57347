// Verlet lists of particle neighbours, by a counting sort into a spatial hash. They are built at
// the start of a step, and again whenever a particle has moved far enough.
//
// Cells are hashed so that those along x follow each other in the table. A list goes by cell and
// then by particle, so its order depends on the positions alone.
#include "core/bits.h"
#include "core/sort.h"
#include "simulate/systems/deformable/stages/stages.h"
#include "simulate/systems/deformable/stages/surface_tension_kernels.h"

namespace kiln::deformable {
namespace {

/// Shares of the kernel's radius. The kernel is all but 0 in its outer quarter, so little is missed
/// of a pair that closes between two searches.
constexpr float listed_reach = 0.95F;
constexpr float longest_unlisted_move = 0.15F;

struct ParticleGrid : EnvNodes {
  using EnvNodes::EnvNodes;

  KILN_INLINE bool is_stale() const { return running() && searches().neighbours_stale != 0; }
  KILN_INLINE std::int32_t particle() const { return n.particles.first + index; }
  KILN_INLINE float reach() const { return listed_reach * space().kernel_radius; }

  /// While a cell is filled, this counts up from its first index to that of the next cell.
  KILN_INLINE std::int32_t& cell_end(std::int32_t cell) const {
    return w.cell_ends[env * n.grid_cells + cell];
  }
  KILN_INLINE std::int32_t cell_start(std::int32_t cell) const {
    return cell == 0 ? 0 : cell_end(cell - 1);
  }
  KILN_INLINE std::int32_t& run_total(std::int32_t run) const {
    return w.cell_runs[env * (n.grid_cells / cells_per_run) + run];
  }
  KILN_INLINE std::int32_t* sorted() const { return &w.sorted_particles[env * n.particles.count]; }
  KILN_INLINE float* sorted_axis(int axis) const {
    return &w.sorted_positions[(3 * env + axis) * n.particles.count];
  }

  /// The strides are Roberts's low-discrepancy pair, so that a sheet of cells spreads evenly.
  KILN_INLINE std::int32_t cell_of(const Vec3f& position, int up_y, int up_z) const {
    const float scale = 1 / reach();
    const auto along = [&](float x, int up) {
      return static_cast<std::uint32_t>(clamp(double{x * scale}, -1e9, 1e9) + 0x1p30) +
             static_cast<std::uint32_t>(up);
    };
    const auto cells = static_cast<std::uint64_t>(n.grid_cells);
    const std::uint64_t sum = along(position.x, 0) +
                              along(position.y, up_y) * (cells * 49471 >> 16 | 1) +
                              along(position.z, up_z) * (cells * 37345 >> 16 | 1);
    return static_cast<std::int32_t>(sum & (cells - 1));
  }
};

KILN_HOST_DEVICE void update_particle_position(const View& w, std::int32_t item) {
  const ParticleGrid g(w, item, w.deformable_sizes.particles.count);
  if (!g.running()) return;
  const std::int32_t node = g.particle();
  NodeVector<float>& position = g.point(w.point_ends, node);
  const Quad displacement = quad_of(g.node(w.node_displacements, node));
  if (displacement[3] == 0) {
    position = {{1e12F, 0, 0}, 0};
    return;
  }
  set_quad(position, quad_of(g.node(w.node_origins, node)) + displacement);
  const float limit = longest_unlisted_move * g.space().kernel_radius;
  if (atomic_load(g.searches().neighbours_stale) == 0 &&
      length_squared(position.vector - w.listed_positions[item]) > limit * limit) {
    atomic_set(g.searches().neighbours_stale, 1);
  }
}

KILN_HOST_DEVICE void clear_grid_cell(const View& w, std::int32_t item) {
  if (ParticleGrid(w, item, w.deformable_sizes.grid_cells).is_stale()) w.cell_ends[item] = 0;
}

/// Counts a particle in its cell, and with `fills` also stores it there.
KILN_HOST_DEVICE void enter_particle(const View& w, std::int32_t item, bool fills) {
  const ParticleGrid g(w, item, w.deformable_sizes.particles.count);
  if (!g.is_stale()) return;
  const NodeVector<float>& position = g.point(w.point_ends, g.particle());
  if (position.extra == 0) return;
  const std::int32_t at = atomic_add(g.cell_end(g.cell_of(position.vector, 0, 0)), 1);
  if (fills) g.sorted()[at] = g.particle();
  w.listed_positions[item] = position.vector;
}

/// Sums a run of cells, and with `writes_offsets` turns their counts into their first indices.
KILN_HOST_DEVICE void scan_cell_run(const View& w, std::int32_t item, bool writes_offsets) {
  const ParticleGrid g(w, item, w.deformable_sizes.grid_cells / cells_per_run);
  if (!g.is_stale()) return;
  std::int32_t sum = writes_offsets ? g.run_total(g.index) : 0;
  for (std::int32_t cell = g.index * cells_per_run; cell < (g.index + 1) * cells_per_run; ++cell) {
    const std::int32_t count = g.cell_end(cell);
    if (writes_offsets) g.cell_end(cell) = sum;
    sum += count;
  }
  g.run_total(g.index) = sum;
}

KILN_HOST_DEVICE void scan_run_totals(const View& w, std::int32_t env) {
  const ParticleGrid g(w, env, 1);
  if (!g.is_stale()) return;
  std::int32_t sum = 0;
  for (std::int32_t run = 0; run < g.n.grid_cells / cells_per_run; ++run) {
    const std::int32_t count = g.run_total(run);
    g.run_total(run) = sum;
    sum += count;
  }
  // Searches read four at a time, and the last block of particles is never present.
  for (int k = 0; k < 3 * 4; ++k) g.sorted_axis(k / 4)[sum + k % 4] = 0;
}

KILN_HOST_DEVICE void sort_grid_cell(const View& w, std::int32_t item) {
  const ParticleGrid g(w, item, w.deformable_sizes.grid_cells);
  if (!g.is_stale()) return;
  const std::int32_t first = g.cell_start(g.index);
  const std::int32_t count = g.cell_end(g.index) - first;
  std::int32_t* own = g.sorted() + first;
  sort_by_key(
      count, [&](std::int32_t i) -> std::int32_t& { return own[i]; },
      [](std::int32_t node) { return node; });
  for (std::int32_t i = 0; i < count; ++i) {
    const Vec3f position = g.point(w.point_ends, own[i]).vector;
    for (int axis = 0; axis < 3; ++axis) g.sorted_axis(axis)[first + i] = position[axis];
  }
}

struct NeighbourList {
  const ParticleGrid& g;
  Vec3f position;
  NeighbourRow* rows;
  std::int32_t count = 0;

  /// A set always meets itself.
  KILN_INLINE bool meets(std::int32_t other) const {
    const std::int32_t own = g.w.deformables.owner_of(g.particle());
    const std::int32_t theirs = g.w.deformables.owner_of(other);
    return own == theirs || groups_collide(g.params(own), g.params(theirs));
  }

  KILN_INLINE void add_near(std::int32_t first, std::int32_t end) {
    const Quad limit = g.reach() * g.reach();
    const collide::QuadPoints own = collide::spread(position);
    const float* axes[3] = {g.sorted_axis(0), g.sorted_axis(1), g.sorted_axis(2)};
    const std::int32_t* sorted = g.sorted();
    const std::int32_t self = g.particle();
    const std::int32_t capacity = g.n.neighbours;
    const int lane = g.index % block_lanes;
    const bool filters = g.space().filters_particles;
    for (; first < end; first += 32) {
      const int some = min(end - first, 32);
      std::uint32_t near = 0;
      for (int i = 0; i < some; i += 4) {
        const collide::QuadPoints others{collide::load_quad(axes[0] + first + i),
                                         collide::load_quad(axes[1] + first + i),
                                         collide::load_quad(axes[2] + first + i)};
        near |= static_cast<std::uint32_t>(less_bits(length_squared(others - own), limit)) << i;
      }
      for (near &= ~0U >> (32 - some); near != 0; near &= near - 1) {
        const std::int32_t other = sorted[first + lowest_bit(near)];
        rows[min(count, capacity - 1)].nodes[lane] = other;
        count += other != self && (!filters || meets(other)) ? 1 : 0;
      }
    }
  }
};

KILN_HOST_DEVICE void list_neighbours(const View& w, std::int32_t item) {
  const ParticleGrid g(w, item, w.deformable_sizes.particles.count);
  if (!g.is_stale()) return;
  const NodeVector<float>& position = g.point(w.point_ends, g.particle());
  NeighbourList list{g, position.vector, &w.neighbours[item / block_lanes * g.n.neighbours]};
  for (int row = 0; row < 9 && position.extra > 0; ++row) {
    const std::int32_t cell = g.cell_of(position.vector, row % 3 - 1, row / 3 - 1);
    const std::int32_t last = g.n.grid_cells - 1;
    list.add_near(g.cell_start(max(cell - 1, 0)), g.cell_end(min(cell + 1, last)));
    if (cell == 0 || cell == last)
      list.add_near(g.cell_start(last - cell), g.cell_end(last - cell));
  }
  if (list.count >= g.n.neighbours) atomic_min(w.envs[g.env].fault, too_many_neighbours);
  w.neighbour_counts[item] = min(list.count, g.n.neighbours - 1);
}

KILN_HOST_DEVICE void pad_neighbours(const View& w, std::int32_t block) {
  const ParticleGrid g(w, block, w.deformable_sizes.particles.count / block_lanes);
  if (!g.is_stale()) return;
  const std::int32_t* counts = &w.neighbour_counts[block * block_lanes];
  std::int32_t most = 0;
  for (int lane = 0; lane < block_lanes; ++lane) most = max(most, counts[lane]);
  w.neighbour_rows[block] = most;
  for (int lane = 0; lane < block_lanes; ++lane) {
    for (std::int32_t k = counts[lane]; k < most; ++k) {
      w.neighbours[block * g.n.neighbours + k].nodes[lane] = g.n.nodes - 1;
    }
  }
}

KILN_HOST_DEVICE void end_neighbour_search(const View& w, std::int32_t env) {
  if (env == 0) w.node_counters[NodeCounter::stale_neighbours] = 0;
  if (w.envs[env].running != 0) w.searches[env].neighbours_stale = 0;
}

KILN_HOST_DEVICE void note_stale_neighbours(const View& w, std::int32_t env) {
  if (ParticleGrid(w, env, 1).is_stale())
    atomic_set(w.node_counters[NodeCounter::stale_neighbours], 1);
}

}  // namespace

void solve_particles(Executor& run) {
  const DeformableSizes& n = run.read(&Arrays::deformable_sizes);
  const Items particles = in_each_env(run, n.particles.count);
  const Items cells = in_each_env(run, n.grid_cells);
  const Items runs = in_each_env(run, n.grid_cells / cells_per_run);
  run.for_each<update_particle_position>(particles, Cost::tiny);
  run.for_each<note_stale_neighbours>(in_each_env(run, 1), Cost::tiny);
  run.when(NodeCounter::stale_neighbours, [&] {
    run.for_each<clear_grid_cell>(cells, Cost::tiny);
    run.for_each<enter_particle>(particles, Cost::tiny, false);
    run.for_each<scan_cell_run>(runs, Cost::light, false);
    run.for_each<scan_run_totals>(in_each_env(run, 1), Cost::heavy);
    run.for_each<scan_cell_run>(runs, Cost::light, true);
    run.for_each<enter_particle>(particles, Cost::tiny, true);
    run.for_each<sort_grid_cell>(cells, Cost::tiny);
    run.for_each<list_neighbours>(particles, Cost::light);
    run.for_each<pad_neighbours>(in_each_env(run, n.particles.count / block_lanes), Cost::light);
    run.for_each<end_neighbour_search>(in_each_env(run, 1), Cost::tiny);
  });
  run.for_each_wide(particles, ParticlePressures{});
  run.for_each_wide(particles, CorrectParticles{});
  if (!n.has_tension) return;
  run.for_each_wide(particles, FindParticleNormals{});
  run.for_each_wide(particles, SurfaceTension{});
}

}  // namespace kiln::deformable
