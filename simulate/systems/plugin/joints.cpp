// Solves the rows of plug-ins' joints by the laws of the built-in ones, one env's in order.
//
//   p' = clamp(p + dp, h min_force, h max_force)
//
// p is a row's accumulated impulse [N s or N m s], and h the sub-step [s]. dp comes from
// engine/row_laws.h, with the Jacobian that the plug-in gives in each pass.
#include <algorithm>
#include <array>

#include "simulate/engine/impulse.h"
#include "simulate/engine/row_laws.h"
#include "simulate/geometry/public_values.h"
#include "simulate/systems/articulation/link_pair.h"
#include "simulate/systems/plugin/env_plugins.h"
#include "simulate/systems/plugin/stages.h"

namespace kiln::plugin {
namespace {

void add_scaled(EndImpulse& sum, const EndImpulse& row, float scale) {
  sum.linear += row.linear * scale;
  sum.angular += row.angular * scale;
}

/// One body of a joint. A row may have a different Jacobian for each body, so each is paired
/// with the world.
class JointEnd {
 public:
  JointEnd(const View& w, BodyEnd end, const Vec3f& local_anchor, const Posed& frame)
      : w_(w),
        ends_{read_only_end(w.sizes.world_slot()), end},
        is_link_(is_writable(end) && w.body_params[end].articulated &&
                 method_of(w, end) == IslandMethod::fixed),
        anchor_(frame) {
    const std::int32_t slot = slot_of(end);
    if (slot == w.sizes.world_slot()) return;
    arm_ = rotate(w.orientations[slot], local_anchor);
    anchor_ = {w.bodies[slot].center + to_double(w.delta_poses[slot].linear + arm_),
               to_double(w.orientations[slot]) * frame.orientation};
  }

  bool is_link() const { return is_link_; }
  const Vec3f& arm() const { return arm_; }

  api::Anchor anchor() const {
    const SolverBody<float> body = with_pair([](auto& pair) { return pair.b; });
    return {to_public(anchor_), to_public(body.linear + cross(body.angular, arm_)),
            to_public(body.angular)};
  }
  /// Moves a row's Jacobian from the anchor to the centre of mass.
  EndImpulse about_center(const api::Vec3& linear, const api::Vec3& angular) const {
    return {single(linear), cross(arm_, single(linear)) + single(angular)};
  }
  float rate(const EndImpulse& row) const {
    return with_pair([&](auto& pair) { return pair.rate(jacobian(row)); });
  }
  /// The inverse effective mass, or 0 for a row that the body cannot move along.
  float compliance(const EndImpulse& row) const {
    return with_pair([&](auto& pair) {
      const float found = dot(jacobian(row), pair.response(jacobian(row)));
      return found > pair.negligible_inverse_mass(jacobian(row)) ? found : 0;
    });
  }
  void apply(const EndImpulse& impulse) const {
    with_pair([&](auto& pair) {
      pair.apply(jacobian(impulse));
      pair.store(w_, [this](int /*lane*/) -> auto& { return ends_; });
    });
  }

 private:
  static Jacobian<float> jacobian(const EndImpulse& row) { return {row.linear, {}, row.angular}; }

  template <class Use>
  std::invoke_result_t<Use, BodyPair<float>&> with_pair(Use use) const {
    const auto ends = [this](int /*lane*/) -> auto& { return ends_; };
    if (is_link_) {
      auto pair = articulation::LinkPair<float>::load(w_, ends);
      return use(pair);
    }
    auto pair = BodyPair<float>::load(w_, ends);
    return use(pair);
  }

  const View& w_;
  struct {
    BodyEnd body_a, body_b;
  } ends_;
  bool is_link_;
  Vec3f arm_{};
  Posed anchor_;
};

class PluginJoint {
 public:
  PluginJoint(const View& w, const EnvPlugins& plugins, std::int32_t index)
      : w_(w),
        plugins_(plugins),
        code_(*plugins.objects.joints[index]),
        memory_(plugins.memory(plugins.uses.joints[index].memory)),
        joint_(plugins.env * w_.joint_count + plugins.uses.joints[index].joint),
        params_(w_.joint_params[joint_]),
        work_(w_.joint_work[joint_]),
        state_(w_.plugin_joints[plugins.env * w_.plugin_sizes.joints + index]),
        ends_{JointEnd(w_, work_.body_a, work_.anchors.a, params_.frame_a),
              JointEnd(w_, work_.body_b, work_.anchors.b, params_.frame_b)} {}

  bool acts() const { return work_.by_plugin != 0; }

  /// Call it before any sub-step has moved the bodies.
  void start() const {
    if (plugins_.moment().step == 0 && !w_.sizes.features.adaptive)
      code_.start(shown_state(), memory_);
    if (!acts()) return;
    std::ranges::fill(state_.totals, 0.0F);
    state_.total_on_a = {};
    state_.rows = 0;
  }

  void warm_start(bool of_links) const {
    for (const int side : {0, 1}) {
      if (ends_[side].is_link() == of_links) ends_[side].apply(state_.applied[side]);
    }
  }

  template <Pass Kind>
  void solve(bool ends_substep) const {
    std::array<api::Row, api::max_joint_rows> rows;
    const std::size_t count = std::min(code_.rows(shown_state(), memory_, rows), rows.size());
    std::fill(state_.impulses + count, std::end(state_.impulses), 0.0F);
    // The warm start went along the rows of the sub-step before.
    for (int side = 0; Kind == Pass::solve && side < 2; ++side) {
      EndImpulse change{-state_.applied[side].linear, -state_.applied[side].angular};
      for (std::size_t k = 0; k < count; ++k) {
        add_scaled(change, part(rows[k], side), state_.impulses[k]);
      }
      apply_row_impulse(side, change, 1);
    }
    for (std::size_t k = 0; k < count; ++k) solve_row<Kind>(rows[k], state_.impulses[k]);
    if (ends_substep) tally(std::span(rows).first(count));
  }

  void finish() const {
    std::array<double, api::max_joint_rows> forces{};
    for (int k = 0; k < state_.rows; ++k) forces[k] = state_.totals[k] / w_.settings.dt + 0.0;
    const bool breaks = code_.finish(shown_state(), std::span(forces).first(state_.rows), memory_);
    if (breaks) joints::break_joint(w_, w_, joint_);
    if (breaks || code_.keeps_awake()) {
      atomic_set(w_.woken[slot_of(work_.body_a)], 1);
      atomic_set(w_.woken[slot_of(work_.body_b)], 1);
    }
    const Twist<float>& on_b = w_.joint_tallies[joint_].total;
    const EndImpulse& on_a = state_.total_on_a;
    apply_impulse(w_, plugins_.env, params_.body_a, {ends_[0].arm(), on_a.linear, on_a.angular},
                  ForceMode::solved);
    apply_impulse(w_, plugins_.env, params_.body_b, {ends_[1].arm(), on_b.linear, on_b.angular},
                  ForceMode::solved);
  }

 private:
  api::JointState shown_state() const {
    return {ends_[0].anchor(), ends_[1].anchor(), plugins_.moment().time, w_.settings.dt};
  }

  EndImpulse part(const api::Row& row, int side) const {
    return side == 0 ? ends_[0].about_center(row.linear_a, row.angular_a)
                     : ends_[1].about_center(row.linear_b, row.angular_b);
  }

  void apply_row_impulse(int side, const EndImpulse& row, float impulse) const {
    ends_[side].apply({row.linear * impulse, row.angular * impulse});
    add_scaled(state_.applied[side], row, impulse);
  }

  template <Pass Kind>
  RowLaw<float> law_of(const api::Row& row, float compliance) const {
    const StepSettings& settings = w_.settings;
    const auto error = static_cast<float>(row.error);
    const auto target = static_cast<float>(row.target_velocity);
    if (row.stiffness > 0 || row.damping > 0) {
      return spring_law<Kind, float>(settings, static_cast<float>(row.stiffness),
                                     static_cast<float>(row.damping), -error, target, compliance,
                                     unlimited);
    }
    const float mass = reciprocal_above(compliance, 0.0F);
    const Softness soft = rigid_softness<Kind>(settings);
    RowLaw<float> law{-mass * soft.mass_scale * soft.rate * error, mass * soft.mass_scale,
                      soft.impulse_scale};
    if (row.min_force == 0) law = limit_law<Kind, float>(settings, error, 1, mass, unlimited);
    if (row.max_force == 0) law = limit_law<Kind, float>(settings, -error, -1, mass, unlimited);
    law.bias += law.mass * target;
    return law;
  }

  template <Pass Kind>
  void solve_row(const api::Row& row, float& impulse) const {
    const EndImpulse a = part(row, 0);
    const EndImpulse b = part(row, 1);
    // Two links of one robot move each other, but never by more than this allows for.
    const float share = ends_[0].is_link() && ends_[1].is_link() ? 2 : 1;
    const RowLaw<float> law =
        law_of<Kind>(row, share * (ends_[0].compliance(a) + ends_[1].compliance(b)));
    const float rate = ends_[0].rate(a) + ends_[1].rate(b);
    const auto bound = [&](double force) {
      return static_cast<float>(clamp(force, -1e30, 1e30)) * w_.settings.h;
    };
    const float wanted = impulse + (law.bias - law.mass * rate - law.impulse_scale * impulse);
    // A clamp would hide a row that is not finite, which must make the episode invalid.
    const float next = is_finite(wanted)
                           ? clamp(wanted, bound(row.min_force), bound(row.max_force)) + 0.0F
                           : wanted;
    apply_row_impulse(0, a, next - impulse);
    apply_row_impulse(1, b, next - impulse);
    impulse = next;
  }

  void tally(std::span<const api::Row> rows) const {
    Twist<float>& on_b = w_.joint_tallies[joint_].total;
    for (std::size_t k = 0; k < rows.size(); ++k) {
      const float impulse = state_.impulses[k];
      state_.totals[k] += impulse;
      add_scaled(state_.total_on_a, {single(rows[k].linear_a), single(rows[k].angular_a)}, impulse);
      on_b.linear += single(rows[k].linear_b) * impulse;
      on_b.angular += single(rows[k].angular_b) * impulse;
    }
    state_.rows = max(state_.rows, static_cast<std::int32_t>(rows.size()));
    for (EndImpulse& applied : state_.applied) {
      applied = {unsigned_zeros(applied.linear), unsigned_zeros(applied.angular)};
    }
  }

  const View& w_;
  const EnvPlugins& plugins_;
  const api::Joint& code_;
  std::span<double> memory_;
  std::int32_t joint_;
  const joints::JointParams& params_;
  const joints::JointWork& work_;
  PluginJointState& state_;
  std::array<JointEnd, 2> ends_;
};

template <class Visit>
void for_plugin_joints(const View& w, std::int32_t env, Visit visit) {
  const EnvPlugins plugins(w, env);
  for (std::int32_t index = 0; plugins.is_running() && index < w.plugin_sizes.joints; ++index) {
    visit(PluginJoint(w, plugins, index));
  }
}

void solve_env_plugin_joints(const View& w, std::int32_t env, Pass pass, bool ends_substep) {
  for_plugin_joints(w, env, [&](const PluginJoint& joint) {
    if (pass == Pass::warm_start) joint.start();
    if (!joint.acts()) return;
    if (pass == Pass::warm_start) joint.warm_start(false);
    if (pass == Pass::solve) joint.solve<Pass::solve>(false);
    if (pass == Pass::relax) joint.solve<Pass::relax>(ends_substep);
  });
}

void warm_start_env_plugin_links(const View& w, std::int32_t env, articulation::RobotPhase phase) {
  if (articulation::skips_pass(w, env, phase)) return;
  for_plugin_joints(w, env, [](const PluginJoint& joint) {
    if (joint.acts()) joint.warm_start(true);
  });
}

void finish_env_plugin_joints(const View& w, std::int32_t env) {
  for_plugin_joints(w, env, [](const PluginJoint& joint) {
    if (joint.acts()) joint.finish();
  });
}

}  // namespace

void solve_plugin_joints(Executor& run, Pass pass, bool ends_substep) {
  if (run.read(&Arrays::plugin_sizes).joints == 0) return;
  run.for_each<solve_env_plugin_joints>(all_envs(run), Cost::heavy, pass, ends_substep);
}

void warm_start_plugin_links(Executor& run, bool repeats) {
  const auto phase =
      repeats ? articulation::RobotPhase::repeats : articulation::RobotPhase::continues;
  if (run.read(&Arrays::plugin_sizes).joints == 0) return;
  run.for_each<warm_start_env_plugin_links>(all_envs(run), Cost::heavy, phase);
}

void finish_plugin_joints(Executor& run) {
  if (run.read(&Arrays::plugin_sizes).joints == 0) return;
  run.for_each<finish_env_plugin_joints>(all_envs(run), Cost::heavy);
}

}  // namespace kiln::plugin
