// The rows of joints and contacts, as unknowns of the pressure solve.
//
// Those between their bounds join its conjugate gradients, which alone can pass a heavy liquid's
// weight through a light body. Between its rounds, projected Gauss-Seidel finds which those are.
#pragma once

#include <span>

#include "simulate/systems/liquid/pool.h"

namespace kiln::liquid {

/// Sets each row's law for the sub-step, and guesses whether it is free.
void begin_rows(Pool& pool);

/// A span of values has one for each free row: an impulse over the volume of a cell, or a rate.
class RowSolver {
 public:
  explicit RowSolver(Pool& pool)
      : rows_(pool.movers.rows), movers_(pool.movers.all), scale_(pool.cell_volume()) {}

  void choose_free();
  void hold_all() { free_.clear(); }
  std::int32_t free_count() const { return count_of(free_); }

  void find_residuals(std::span<double> residuals) const;
  /// The two halves of a product with the matrix, before and after the movers' inverse masses.
  void add_wrenches(std::span<const double> x, std::span<Spatial> wrenches) const;
  void find_rates(std::span<const double> x, std::span<const Spatial> twists,
                  std::span<double> rates) const;
  /// Symmetric Gauss-Seidel from zero. `twists` is a workspace.
  void precondition(std::span<const double> right, std::span<double> x,
                    std::vector<Spatial>& twists) const;
  /// The largest change of a rate that it would take to bring the rows back within their bounds.
  double overshoot(std::span<const double> changes) const;
  void apply(std::span<const double> changes);

  /// Whether no row's rate would change by more than `tolerance` in a sweep.
  bool are_met(double tolerance);
  void sweep(double tolerance);
  void note_held_movers();

 private:
  double residual_of(const Row& row) const;
  /// The impulse that would meet the row, if the others stayed as they are.
  double best_impulse(Row& row) const;
  void add_impulse(Row& row, double impulse);
  void follow_cone(std::span<Row> friction) const;

  std::vector<Row>& rows_;
  std::vector<Mover>& movers_;
  double scale_;
  std::vector<std::int32_t> free_;
};

}  // namespace kiln::liquid
