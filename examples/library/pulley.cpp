// A rope over two fixed wheels: |a - wheel_a| + ratio |b - wheel_b| <= its length at step 0.
#include <kiln/plugin.h>

namespace {

using namespace kiln::api;

class Pulley final : public Joint {
 public:
  enum Slot : std::uint8_t { rope_length, wear, slots };

  explicit Pulley(const Values& values)
      : wheel_a_(values.vector("first_wheel")),
        wheel_b_(values.vector("second_wheel")),
        ratio_(values.number("ratio")),
        life_(values.number("life")) {}

  void start(const JointState& state, std::span<double> memory) const noexcept override {
    memory[rope_length] = paid_out(state);
  }

  std::size_t rows(const JointState& state, std::span<const double> memory,
                   std::span<Row, max_joint_rows> rows) const noexcept override {
    rows[0] = {.linear_a = normalized(state.a.pose.position - wheel_a_),
               .linear_b = normalized(state.b.pose.position - wheel_b_) * ratio_,
               .error = paid_out(state) - memory[rope_length],
               .max_force = 0};  // A rope only pulls.
    return 1;
  }

  /// The rope wears by the work that it carries over the first wheel.
  bool finish(const JointState& state, std::span<const double> forces,
              std::span<double> memory) const noexcept override {
    const double speed = dot(state.a.velocity, normalized(state.a.pose.position - wheel_a_));
    memory[wear] += std::abs(forces[0] * speed) * state.dt;
    return memory[wear] > life_;
  }

 private:
  double paid_out(const JointState& state) const {
    return length(state.a.pose.position - wheel_a_) +
           ratio_ * length(state.b.pose.position - wheel_b_);
  }

  Vec3 wheel_a_, wheel_b_;
  double ratio_, life_;
};

}  // namespace

KILN_PLUGIN(plugin) {
  plugin.name = "pulley";
  plugin.joints.push_back(
      {.name = "pulley",
       .doc = "A rope from each body up to a wheel, and across between the wheels.",
       .keys =
           {{.name = "first_wheel", .kind = Key::Kind::vector, .unit = "m", .doc = "In the world."},
            {.name = "second_wheel",
             .kind = Key::Kind::vector,
             .unit = "m",
             .doc = "In the world."},
            {.name = "ratio",
             .fallback = "1",
             .min = 1e-3,
             .doc = "The falls of rope on the second body."},
            {.name = "life",
             .unit = "J",
             .fallback = "1e30",
             .min = 0,
             .doc = "The work that wears it through."}},
       .memory = Pulley::slots,
       .make = [](const Values& values) { return std::make_unique<Pulley>(values); }});
}
