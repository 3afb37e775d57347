#include "simulate/systems/elastic/algebra/cholesky.h"

#include <atomic>
#include <numeric>
#include <ranges>
#include <utility>

namespace kiln::elastic {
namespace {

constexpr int strip_blocks = strip_rows / 3;

std::size_t strips_of(std::int32_t blocks) { return (blocks + strip_blocks - 1) / strip_blocks; }

/// The first item of a block row, in strips of `columns` blocks.
std::size_t row_offset(std::int32_t row, std::int32_t columns) {
  return static_cast<std::size_t>(row / strip_blocks) * columns * 3 * strip_rows +
         static_cast<std::size_t>(row % strip_blocks) * 3;
}

std::ptrdiff_t column_offset(std::int32_t column) {
  return std::ptrdiff_t{column} * 3 * strip_rows;
}

/// It never shrinks, and leaves room for the pattern to grow.
template <class T>
void make_room(std::vector<T>& items, std::size_t count) {
  if (items.size() < count) items.resize(count + count / 8);
}

}  // namespace

void Cholesky::bucket_entries(const BlockMatrix& matrix,
                              std::span<const std::int32_t> supernode_of) {
  placement_starts_.assign(nodes_.size() + 2, 0);
  for (const BlockMatrix::Entry& entry : matrix.entries)
    ++placement_starts_[supernode_of[min(places_[entry.row], places_[entry.column])] + 2];
  std::partial_sum(placement_starts_.begin(), placement_starts_.end(), placement_starts_.begin());
  placements_.resize(matrix.entries.size());
  for (std::int32_t i = 0; i < std::ssize(matrix.entries); ++i) {
    const std::int32_t row = places_[matrix.entries[i].row];
    const std::int32_t column = places_[matrix.entries[i].column];
    placements_[placement_starts_[supernode_of[min(row, column)] + 1]++] = {
        i, max(row, column), min(row, column), row < column};
  }
}

void Cholesky::find_borders(std::span<const std::int32_t> supernode_of) {
  std::vector<std::int32_t> seen_by(blocks_.size(), -1);
  std::vector<std::int32_t> rows(blocks_.size());
  std::vector<std::int32_t> roots;
  borders_.clear();
  for (std::int32_t index = 0; index < std::ssize(nodes_); ++index) {
    Supernode& node = nodes_[index];
    const auto own = std::span(placements_.begin() + placement_starts_[index],
                               placements_.begin() + placement_starts_[index + 1]);
    const auto for_child_borders = [&](auto visit) {
      for (std::int32_t child = node.first_child; child >= 0; child = nodes_[child].next_sibling) {
        for (std::int32_t i = nodes_[child].border.first; i < nodes_[child].border.end(); ++i)
          visit(i);
      }
    };
    const auto reach = [&](std::int32_t block) {
      if (block < node.pivots.end() || seen_by[block] == index) return;
      seen_by[block] = index;
      borders_.push_back(block);
    };
    const auto first = static_cast<std::int32_t>(borders_.size());
    for (const Placement& placement : own) reach(placement.row);
    for_child_borders([&](std::int32_t i) { reach(borders_[i]); });
    std::sort(borders_.begin() + first, borders_.end());
    node.border = {first, static_cast<std::int32_t>(borders_.size()) - first};

    for (std::int32_t k = 0; k < node.pivots.count; ++k) rows[node.pivots.first + k] = k;
    for (std::int32_t k = 0; k < node.border.count; ++k)
      rows[borders_[first + k]] = node.pivots.count + k;
    parent_rows_.resize(borders_.size());
    for_child_borders([&](std::int32_t i) { parent_rows_[i] = rows[borders_[i]]; });
    for (Placement& placement : own) {
      placement.row = rows[placement.row];
      placement.column = rows[placement.column];
    }

    const double width = node.border.count + 0.5 * node.pivots.count;
    node.work += 13.5 * node.pivots.count * width * width;
    if (node.border.count == 0) {
      roots.push_back(index);
      continue;
    }
    Supernode& parent = nodes_[supernode_of[borders_[first]]];
    node.next_sibling = std::exchange(parent.first_child, index);
    parent.work += node.work;
  }
  schedule(roots);
}

/// Makes a task of the supernodes under `roots` whose subtrees have more than `most_work`. Updates
/// of even and odd depth lie on two stacks from `base` on, whose end it returns.
std::size_t Cholesky::stack_updates(std::span<const std::int32_t> roots, double most_work,
                                    std::size_t base) {
  struct Visit {
    std::int32_t node, child;
    std::size_t children_top;
  };
  const auto first = static_cast<std::int32_t>(sequence_.size());
  std::size_t tops[2] = {};
  std::size_t peaks[2] = {};
  std::vector<Visit> path;
  std::vector<std::int32_t> odd;
  const auto enter = [&](std::int32_t index) {
    if (nodes_[index].work > most_work)
      path.push_back({index, nodes_[index].first_child, tops[(path.size() + 1) % 2]});
  };
  for (const std::int32_t root : roots) {
    for (enter(root); !path.empty();) {
      const Visit visit = path.back();
      if (visit.child >= 0) {
        path.back().child = nodes_[visit.child].next_sibling;
        enter(visit.child);
        continue;
      }
      path.pop_back();
      const std::size_t side = path.size() % 2;
      Supernode& node = nodes_[visit.node];
      node.update = base + tops[side];
      tops[side] += (strips_of(node.border.count) + 1) * column_offset(node.border.count);
      peaks[side] = max(peaks[side], tops[side]);
      tops[1 - side] = visit.children_top;
      sequence_.push_back(visit.node);
      if (side == 1) odd.push_back(visit.node);
    }
  }
  for (const std::int32_t index : odd) nodes_[index].update += peaks[0];
  tasks_.push_back({first, static_cast<std::int32_t>(sequence_.size()) - first});
  return base + peaks[0] + peaks[1];
}

void Cholesky::schedule(std::span<const std::int32_t> roots) {
  constexpr double least_shared_work = 1e7;
  constexpr double task_share = 1.0 / 12;
  double total = 0;
  for (const std::int32_t root : roots) total += nodes_[root].work;
  const double most_work = total > least_shared_work ? task_share * total : 0;
  sequence_.clear();
  tasks_.clear();
  std::size_t end = 0;
  const auto split_off = [&](std::int32_t index) {
    if (nodes_[index].work <= most_work) end = stack_updates({&index, 1}, 0, end);
  };
  for (const std::int32_t root : roots) split_off(root);
  for (const Supernode& node : nodes_) {
    if (node.work <= most_work) continue;
    for (std::int32_t child = node.first_child; child >= 0; child = nodes_[child].next_sibling)
      split_off(child);
  }
  make_room(updates_, stack_updates(roots, most_work, end));
}

void Cholesky::analyse(const BlockMatrix& matrix, const Ordering& ordering) {
  blocks_ = ordering.blocks;
  places_.resize(blocks_.size());
  nodes_.clear();
  std::vector<std::int32_t> supernode_of(blocks_.size());
  std::int32_t first = 0;
  for (const std::int32_t end : ordering.ends) {
    nodes_.push_back({.pivots = {first, end - first}});
    for (; first < end; ++first) {
      places_[blocks_[first]] = first;
      supernode_of[first] = static_cast<std::int32_t>(nodes_.size()) - 1;
    }
  }
  bucket_entries(matrix, supernode_of);
  find_borders(supernode_of);
  std::size_t size = 0;
  for (Supernode& node : nodes_) {
    const std::size_t strips = strips_of(node.pivots.count + node.border.count);
    node.panel = size;
    size += strips * column_offset(node.pivots.count);
    make_room(values_, strips * strip_rows);
    make_room(sums_, std::size_t{12} * node.pivots.count);
  }
  make_room(panels_, size);
  permuted_.resize(blocks_.size());
}

Front Cholesky::front_of(const Supernode& node) {
  return {3 * node.pivots.count, 3 * (node.pivots.count + node.border.count),
          panels_.data() + node.panel, updates_.data() + node.update};
}

/// The extend-add of the children's updates, into either the panel or the update.
void Cholesky::add_updates(const Supernode& node, bool to_panel) {
  const std::int32_t pivots = node.pivots.count;
  const std::int32_t skipped_rows = to_panel ? 0 : pivots - pivots % strip_blocks;
  const std::int32_t skipped_columns = to_panel ? 0 : pivots;
  double* out = to_panel ? panels_.data() + node.panel : updates_.data() + node.update;
  for (std::int32_t index = node.first_child; index >= 0; index = nodes_[index].next_sibling) {
    const Supernode& child = nodes_[index];
    const std::int32_t count = child.border.count;
    const std::int32_t* rows = parent_rows_.data() + child.border.first;
    const auto in_panel =
        static_cast<std::int32_t>(std::lower_bound(rows, rows + count, pivots) - rows);
    const std::int32_t first = to_panel ? 0 : in_panel;
    for (std::int32_t i = first; i < count; ++i) {
      const double* from =
          updates_.data() + child.update + row_offset(child.pivots.count % strip_blocks + i, count);
      double* to = out + row_offset(rows[i] - skipped_rows, to_panel ? pivots : node.border.count);
      const std::int32_t end = to_panel ? min(i + 1, in_panel) : i + 1;
      for (std::int32_t j = first; j < end; ++j) {
        const double* source = from + column_offset(j);
        double* target = to + column_offset(rows[j] - skipped_columns);
        KILN_UNROLL
        for (int k = 0; k < 3 * strip_rows; k += strip_rows) {
          using Two __attribute__((vector_size(16), aligned(8), may_alias)) = double;
          *reinterpret_cast<Two*>(target + k) += *reinterpret_cast<const Two*>(source + k);
          target[k + 2] += source[k + 2];
        }
      }
    }
  }
}

bool Cholesky::factor_front(std::int32_t index, const BlockMatrix& matrix,
                            const FrontKernels& kernels, const Crew& crew) {
  const Supernode& node = nodes_[index];
  const Front front = front_of(node);
  const std::int32_t pivots = node.pivots.count;
  const auto strips = static_cast<std::int32_t>(strips_of(pivots + node.border.count));
  std::fill_n(front.panel, strips * column_offset(pivots), 0.0);
  const auto place = [&](std::int32_t row, std::int32_t column, const Mat3d& columns) {
    double* out = front.panel + row_offset(row, pivots) + column_offset(column);
    KILN_UNROLL
    for (int k = 0; k < 3; ++k, out += strip_rows) {
      out[0] = columns[k].x;
      out[1] = columns[k].y;
      out[2] = columns[k].z;
    }
  };
  for (std::int32_t k = 0; k < pivots; ++k)
    place(k, k, matrix.diagonal[blocks_[node.pivots.first + k]]);
  for (std::int32_t i = placement_starts_[index]; i < placement_starts_[index + 1]; ++i) {
    const Placement& at = placements_[i];
    const Mat3d& value = matrix.values[at.entry];
    place(at.row, at.column, at.is_transposed ? value : transposed(value));
  }
  add_updates(node, true);
  if (!kernels.factor_panel(front)) return false;
  if (node.border.count == 0) return true;
  const std::int32_t first = pivots / strip_blocks;
  crew.each(strips - first, Cost::huge,
            [&](std::int32_t i) { kernels.update_strip(front, strips - 1 - i); });
  add_updates(node, false);
  return true;
}

bool Cholesky::factor(const BlockMatrix& matrix, const FrontKernels& kernels, const Crew& crew) {
  std::atomic<bool> is_definite = true;
  const auto run = [&](Range task, const Crew& helpers) {
    for (std::int32_t i = task.first; i < task.end() && is_definite; ++i) {
      if (!factor_front(sequence_[i], matrix, kernels, helpers)) is_definite = false;
    }
  };
  const auto subtrees = static_cast<std::int32_t>(tasks_.size()) - 1;
  crew.each(subtrees, Cost::huge, [&](std::int32_t task) { run(tasks_[task], Crew()); });
  run(tasks_.back(), subtrees > 0 ? crew : Crew());
  return is_definite;
}

void Cholesky::solve(std::span<Vec3d> values, const FrontKernels& kernels) {
  for (std::size_t i = 0; i < blocks_.size(); ++i) permuted_[i] = values[blocks_[i]];
  const auto load = [&](const Supernode& node) {
    const std::int32_t rows = node.pivots.count + node.border.count;
    double* next = values_.data();
    const auto put = [&](const Vec3d& value) {
      *next++ = value.x;
      *next++ = value.y;
      *next++ = value.z;
    };
    for (std::int32_t k = node.pivots.first; k < node.pivots.end(); ++k) put(permuted_[k]);
    for (std::int32_t k = node.border.first; k < node.border.end(); ++k)
      put(permuted_[borders_[k]]);
    std::fill(next, values_.data() + strips_of(rows) * strip_rows, 0.0);
  };
  const auto store = [&](const Supernode& node, bool with_border) {
    const double* next = values_.data();
    for (std::int32_t k = node.pivots.first; k < node.pivots.end(); ++k, next += 3)
      permuted_[k] = {next[0], next[1], next[2]};
    for (std::int32_t k = node.border.first; with_border && k < node.border.end(); ++k, next += 3)
      permuted_[borders_[k]] = {next[0], next[1], next[2]};
  };
  for (const Supernode& node : nodes_) {
    load(node);
    kernels.forward(front_of(node), values_.data());
    store(node, true);
  }
  for (const Supernode& node : std::views::reverse(nodes_)) {
    load(node);
    kernels.backward(front_of(node), values_.data(), sums_.data());
    store(node, false);
  }
  for (std::size_t i = 0; i < blocks_.size(); ++i) values[blocks_[i]] = permuted_[i];
}

}  // namespace kiln::elastic
