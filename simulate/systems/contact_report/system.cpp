// Records the contacts of each step, and what enters and leaves triggers.
#include "simulate/scene/system.h"
#include "simulate/engine/module.h"
#include "simulate/systems/contact_report/sorted_reports.h"

namespace kiln::contact_report {

namespace {

class ReportModule final : public ModuleOf<View, Arrays> {
 public:
  explicit ReportModule(const Features& features) : features_(features) {}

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
    if (env < 0) return;
    fetch_arrays(env, &Envs::envs);
    contacts_ = all_contacts_.of_env(env);
    list_trigger_events(all_overlaps_.of_env(env), triggers_);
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

  void contact_channels(ChannelWriter& channels) const {
    const auto rows = contacts_;
    const ChannelGroup group{"contacts", {}, Cadence::event, std::ssize(rows)};
    channels.add(group, "step", "", [&](int) { return frame_.envs[0].step; });
    channels.add(group, "bodies", "",
                 [&](int i) { return ColumnPair{rows[i].column_a, rows[i].column_b}; });
    channels.add(group, "position", "m", [&](int i) { return rows[i].position; });
    channels.add(group, "normal", "1", [&](int i) { return rows[i].normal; });
    channels.add(group, "separation", "m", [&](int i) { return rows[i].separation; });
    channels.add(group, "impulse", "N s", [&](int i) { return rows[i].impulse; });
  }

  void trigger_channels(ChannelWriter& channels) const {
    const auto& rows = triggers_;
    const ChannelGroup group{"triggers", {}, Cadence::event, std::ssize(rows)};
    channels.add(group, "step", "", [&](int) { return frame_.envs[0].step; });
    channels.add(group, "bodies", "",
                 [&](int i) { return ColumnPair{rows[i].trigger, rows[i].body}; });
    channels.add(group, "entered", "", [&](int i) { return stored_flag(rows[i].entered); });
  }

  Features features_;
  std::int32_t capacity_ = 0;
  std::vector<ContactReport> unsorted_;
  SortedReports all_contacts_, all_overlaps_;
  std::span<const ContactReport> contacts_;  ///< Of the env that was last fetched.
  std::vector<TriggerEvent> triggers_;
};

class ReportSystem final : public System {
 public:
  std::unique_ptr<Module> make_module(const Model& model) const override {
    if (!model.features.reports_contacts && !model.features.triggers) return nullptr;
    return std::make_unique<ReportModule>(model.features);
  }
};

}  // namespace

const System& system() {
  static const ReportSystem instance;
  return instance;
}

}  // namespace kiln::contact_report
