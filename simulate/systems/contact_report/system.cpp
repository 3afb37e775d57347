// Records the contacts of each step, and what enters and leaves triggers.
#include "simulate/scene/system.h"
#include "simulate/engine/deformable_scene.h"
#include "simulate/engine/module.h"
#include "simulate/systems/contact_report/sorted_reports.h"

namespace kiln::contact_report {

namespace {

class ReportModule final : public ModuleOf<View, Arrays> {
 public:
  explicit ReportModule(const Model& model)
      : features_(model.features), has_deformables_(!model.deformable_names.empty()) {}

  void list_arrays(Parts& arrays, ArrayList& list) override {
    arrays.get<Arrays>().report_capacity = capacity_;
    ModuleOf::list_arrays(arrays, list);
  }

  void collect_events() override {
    if (features_.reports_contacts) {
      host_->publish_contact_impulses();
      collect(ReportRequest::contacts, all_contacts_);
    }
    if (features_.triggers) collect(ReportRequest::triggers, all_overlaps_);
  }

  void fetch(int env, Cadence cadence) override {
    if (cadence != Cadence::event) return;
    contacts_ = {};
    triggers_.clear();
    touches_.clear();
    if (env < 0) return;
    fetch_arrays(env, &Envs::envs);
    contacts_ = all_contacts_.of_env(env);
    list_trigger_events(all_overlaps_.of_env(env), triggers_);
    if (has_deformables_) fetch_deformables(env);
  }

  void channels(ChannelWriter& channels) const override {
    if (features_.reports_contacts) contact_channels(channels);
    if (features_.triggers) trigger_channels(channels);
  }

 private:
  void collect(ReportRequest request, SortedReports& sorted) {
    host_->request(*this, static_cast<std::int32_t>(request));
    const std::int32_t count =
        download_item(host_->memory(), device_.report_counters, ReportCounter::reports);
    if (count > capacity_) {
      capacity_ = count + count / 2;
      host_->resize_arrays();
      host_->request(*this, static_cast<std::int32_t>(request));
    }
    download(host_->memory(), device_.reports, count, unsorted_);
    sorted.sort(unsorted_, device_.sizes);
  }

  void fetch_deformables(int env) {
    std::ranges::copy_if(
        device_.deformable_scene->touches(env), std::back_inserter(touches_),
        [](const DeformableTouch& touch) { return !touch.is_tie && !touch.is_asleep; });
    for (const DeformableOverlap& overlap : device_.deformable_scene->overlaps(env)) {
      if (overlap.is_inside != overlap.was_inside)
        triggers_.push_back({overlap.trigger, -1, overlap.is_inside, overlap.deformable});
    }
  }

  /// The rows of deformables follow those of bodies.
  ContactReport contact_row(int row) const {
    if (row < std::ssize(contacts_)) return contacts_[row];
    const DeformableTouch& touch = touches_[row - contacts_.size()];
    return {.column_a = touch.column,
            .column_b = -1,
            .separation = static_cast<float>(touch.separation),
            .position = touch.position,
            .normal = to_float(touch.normal),
            .impulse = to_float(touch.impulse)};
  }

  void contact_channels(ChannelWriter& channels) const {
    const ChannelGroup group{
        "contacts", {}, Cadence::event, std::ssize(contacts_) + std::ssize(touches_)};
    channels.add(group, "step", "", [&](int) { return frame_.envs[0].step; });
    channels.add(group, "bodies", "", [&](int i) {
      return ColumnPair{contact_row(i).column_a, contact_row(i).column_b};
    });
    channels.add(group, "position", "m", [&](int i) { return contact_row(i).position; });
    channels.add(group, "normal", "1", [&](int i) { return contact_row(i).normal; });
    channels.add(group, "separation", "m", [&](int i) { return contact_row(i).separation; });
    channels.add(group, "impulse", "N s", [&](int i) { return contact_row(i).impulse; });
    if (!has_deformables_) return;
    const auto deformable = [&](int row, std::int32_t DeformableTouch::* side) {
      return row < std::ssize(contacts_) ? -1 : touches_[row - contacts_.size()].*side;
    };
    channels.add(group, "deformable_a", "",
                 [&](int i) { return deformable(i, &DeformableTouch::other); });
    channels.add(group, "deformable_b", "",
                 [&](int i) { return deformable(i, &DeformableTouch::deformable); });
  }

  void trigger_channels(ChannelWriter& channels) const {
    const auto& rows = triggers_;
    const ChannelGroup group{"triggers", {}, Cadence::event, std::ssize(rows)};
    channels.add(group, "step", "", [&](int) { return frame_.envs[0].step; });
    channels.add(group, "bodies", "",
                 [&](int i) { return ColumnPair{rows[i].trigger, rows[i].body}; });
    channels.add(group, "entered", "", [&](int i) { return stored_flag(rows[i].entered); });
    if (has_deformables_)
      channels.add(group, "deformable", "", [&](int i) { return rows[i].deformable; });
  }

  Features features_;
  bool has_deformables_;
  std::int32_t capacity_ = 0;
  std::vector<ContactReport> unsorted_;
  SortedReports all_contacts_, all_overlaps_;
  std::span<const ContactReport> contacts_;  ///< Of the env that was last fetched.
  std::vector<DeformableTouch> touches_;
  std::vector<TriggerEvent> triggers_;
};

class ReportSystem final : public System {
 public:
  std::unique_ptr<Module> make_module(const Model& model) const override {
    if (!model.features.reports_contacts && !model.features.triggers) return nullptr;
    return std::make_unique<ReportModule>(model);
  }
};

}  // namespace

const System& system() {
  static const ReportSystem instance;
  return instance;
}

}  // namespace kiln::contact_report
