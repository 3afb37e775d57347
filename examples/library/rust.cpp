// A damage program: the bonds of fractured bodies rust away below a waterline.
#include <kiln/plugin.h>

namespace {

using namespace kiln::api;

class Rust final : public DamageProgram {
 public:
  explicit Rust(const Values& values)
      : level_(values.number("level")), rate_(values.number("rate")) {}

  void harm(const Breakable& body, std::span<double> /*memory*/) const noexcept override {
    for (Breakable::Bond& bond : body.bonds) {
      if (bond.position.z < level_) bond.damage = rate_ * body.moment.dt;
    }
  }

 private:
  double level_, rate_;
};

}  // namespace

KILN_PLUGIN(plugin) {
  plugin.name = "rust";
  plugin.damage_programs.push_back(
      {.name = "rust",
       .doc = "Takes health from the bonds that lie under water.",
       .keys = {{.name = "level", .unit = "m", .doc = "The height of the water."},
                {.name = "rate", .unit = "1/s", .min = 0, .doc = "The health lost each second."}},
       .make = [](const Values& values) { return std::make_unique<Rust>(values); }});
}
