// Hands plug-ins' joints to the direct islands of `auto`, and takes their results.
#include "simulate/systems/plugin/env_plugins.h"
#include "simulate/systems/plugin/stages.h"

namespace kiln::plugin {

namespace {

/// Calls `visit(index, joint, state, given)` for each plug-in joint of a running env. `joint`
/// counts among all joints of all envs.
template <class Visit>
void for_given_joints(const View& w, const EnvPlugins& plugins, Visit visit) {
  for (std::int32_t index = 0; plugins.is_running() && index < w.plugin_sizes.joints; ++index) {
    const std::int32_t own = plugins.env * w.plugin_sizes.joints + index;
    visit(index, plugins.env * w.joint_count + plugins.uses.joints[index].joint,
          w.plugin_joints[own], w.given_joints[own]);
  }
}

api::Anchor first_anchor(const Bodies& w, BodyEnd end, const Posed& frame) {
  const Body& body = w.bodies[slot_of(end)];
  const Motion<float>& motion = body.motion;
  return anchor_on({body.center, to_double(motion.orientation)}, to_double(motion.velocity),
                   to_double(motion.angular_velocity),
                   {frame.position - to_double(body.local_center), frame.orientation});
}

void describe_env_joints(const View& w, std::int32_t env) {
  const EnvPlugins plugins(w, env);
  for_given_joints(
      w, plugins,
      [&](std::int32_t index, std::int32_t joint, const PluginJointState& state,
          GivenJoint& given) {
        const joints::JointWork& work = w.joint_work[joint];
        const joints::JointParams& params = w.joint_params[joint];
        const std::span<double> memory = plugins.memory(plugins.uses.joints[index].memory);
        given.code = plugins.objects.joints[index].get();
        given.memory = memory;
        given.time = plugins.moment().time;
        if (plugins.moment().step == 0) {
          given.code->start(
              {first_anchor(w, work.body_a, params.frame_a),
               first_anchor(w, work.body_b, params.frame_b), given.time, w.settings.dt},
              memory);
        }
        JointConstraint& constraint = w.joint_constraints[joints::constraint_of_joint(w, w, joint)];
        if (!constraint.acts) return;
        constraint.given = &given;
        for (std::size_t k = 0; k < api::max_joint_rows; ++k)
          given.first_forces[k] = state.impulses[k] / w.settings.dt;
        for (const BodyEnd end : {work.body_a, work.body_b})
          note_need(w, slot_of(end), &MethodNeeds::direct);
      });
}

void scale_env_warm_starts(const View& w, std::int32_t env, float scale) {
  for_given_joints(w, EnvPlugins(w, env),
                   [&](std::int32_t /*index*/, std::int32_t joint, PluginJointState& state,
                       const GivenJoint& /*given*/) {
                     if (w.joint_work[joint].by_plugin == 0) return;
                     for (float& impulse : state.impulses) impulse *= scale;
                     for (EndImpulse& applied : state.applied)
                       applied = {applied.linear * scale, applied.angular * scale};
                   });
}

void take_env_results(const View& w, std::int32_t env) {
  for_given_joints(w, EnvPlugins(w, env),
                   [&](std::int32_t /*index*/, std::int32_t joint, PluginJointState& state,
                       const GivenJoint& given) {
                     const joints::JointWork& work = w.joint_work[joint];
                     if (work.by_plugin == 0 ||
                         method_of(w, max(work.body_a, work.body_b)) != IslandMethod::direct)
                       return;
                     state = {
                         .total_on_a = {to_float(given.linear_on_a), to_float(given.angular_on_a)},
                         .rows = given.most_rows};
                     for (std::size_t k = 0; k < api::max_joint_rows; ++k) {
                       state.impulses[k] = static_cast<float>(given.rows[k].force * w.settings.dt);
                       state.totals[k] = static_cast<float>(given.rows[k].total);
                     }
                   });
}

}  // namespace

void exchange_given_joints(Executor& run, Phase phase) {
  if (!run.sizes().features.adaptive || run.read(&Arrays::plugin_sizes).joints == 0) return;
  const float scale = run.settings().stored_scale;
  if (phase == Phase::constraints) run.for_each<describe_env_joints>(all_envs(run), Cost::heavy);
  if (phase == Phase::begin_attempt || phase == Phase::end_attempt)
    run.for_each<scale_env_warm_starts>(all_envs(run), Cost::light,
                                        phase == Phase::begin_attempt ? scale : 1 / scale);
  if (phase == Phase::after_solve) run.for_each<take_env_results>(all_envs(run), Cost::light);
}

}  // namespace kiln::plugin
