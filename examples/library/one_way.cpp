// A platform that bodies pass from below, and land on from above.
#include <kiln/plugin.h>

#include <string>

namespace {

using namespace kiln::api;

class OneWay final : public ContactRule {
 public:
  explicit OneWay(const Values& values)
      : up_(normalized(values.vector("up"))), ghosts_(values.text("ghosts")) {}

  bool collides(const Pair& pair) const noexcept override {
    return !pair.other.name.starts_with(ghosts_);
  }

  /// A body that came from below is let through until it is clear, or it would be pushed out on
  /// top.
  void modify(const Pair& pair, Contact& contact,
              std::span<double> memory) const noexcept override {
    double& passes_until = memory[pair.other.index];
    const auto step = static_cast<double>(pair.moment.step);
    bool overlaps = false;
    for (const Contact::Point& point : contact.points) overlaps = overlaps || point.separation < 0;
    const bool is_on_top = dot(contact.normal, rotate(pair.own.state.pose.orientation, up_)) > 0.7;
    if (is_on_top && !(overlaps && step < passes_until)) return;
    contact.enabled = false;
    passes_until = step + 2;
  }

 private:
  Vec3 up_;
  std::string ghosts_;
};

}  // namespace

KILN_PLUGIN(plugin) {
  plugin.name = "one_way";
  plugin.rules.push_back(
      {.name = "one_way",
       .doc = "The bodies that it names hold only what lands on them.",
       .keys = {{.name = "up",
                 .kind = Key::Kind::vector,
                 .fallback = "[0, 0, 1]",
                 .doc = "In the platform's frame."},
                {.name = "ghosts",
                 .kind = Key::Kind::text,
                 .fallback = "ghost",
                 .doc = "Bodies whose names begin so pass both ways."}},
       .memory_per_body = 1,
       .make = [](const Values& values) { return std::make_unique<OneWay>(values); }});
}
