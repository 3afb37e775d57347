#include "simulate/schema/entry.h"

#include <cassert>

namespace kiln {

std::span<const Setting> Setting::outcomes() const {
  if (alternatives.empty()) return {this, 1};
  return alternatives;
}

const Setting* Entry::find(const Key& key) const {
  for (const Setting& setting : settings) {
    if (setting.key == &key) return &setting;
  }
  return nullptr;
}

std::int32_t Entry::sample_count() const {
  return variables.empty() ? 0 : variables.back()->slot + variables.back()->width();
}

const Setting& SampledEntry::setting(const Key& key) const {
  const Setting* given = entry_->find(key);
  if (given == nullptr) {
    assert(key.default_setting);
    return *key.default_setting;
  }
  if (given->alternatives.empty()) return *given;
  return given->alternatives[static_cast<std::size_t>(samples_[given->variable->slot])];
}

Location SampledEntry::where(const Key& key) const {
  const Setting* given = entry_->find(key);
  return given != nullptr ? given->mark.location() : where();
}

double SampledEntry::value_of(const Quantity& quantity) const {
  const Variable* variable = quantity.variable;
  if (variable == nullptr) return quantity.constant;
  const double sample = samples_[variable->slot];
  if (variable->distribution != Distribution::choice) return sample;
  return variable->parameters[static_cast<std::size_t>(sample)];
}

double SampledEntry::component(const Key& key, std::size_t index) const {
  return value_of(setting(key).numbers[index]);
}

Vec3d SampledEntry::operator[](VectorKey key) const {
  const std::vector<Quantity>& numbers = setting(key).numbers;
  const double x = value_of(numbers[0]);
  if (numbers.size() == 1) return {x, x, x};
  return {x, value_of(numbers[1]), value_of(numbers[2])};
}

Quatd SampledEntry::operator[](RotationKey key) const {
  const Setting& given = setting(key);
  const auto part = [&](int i) {
    return given.variable != nullptr ? samples_[given.variable->slot + i]
                                     : value_of(given.numbers[i]);
  };
  const Quatd q{part(0), part(1), part(2), part(3)};
  if (!(dot(q, q) > 1e-24)) {
    throw InputError(where(key), std::string(key.key->name) + " is zero, which is no rotation",
                     "a quaternion is [x, y, z, w], and [0, 0, 0, 1] leaves a body unturned");
  }
  return normalized(q);
}

std::int64_t SampledEntry::operator[](IntegerKey key) const {
  return static_cast<std::int64_t>(component(key, 0));
}

std::vector<int> SampledEntry::operator[](IntegersKey key) const {
  std::vector<int> integers;
  for (const Quantity& number : setting(key).numbers) {
    integers.push_back(static_cast<int>(number.constant));
  }
  return integers;
}

std::uint64_t SampledEntry::operator[](SeedKey key) const {
  return std::stoull(setting(key).words.front());
}

std::span<const std::string> SampledEntry::operator[](TextsKey key) const {
  if (!has(key)) return {};
  return setting(key).words;
}

SampledEntry SampledEntry::operator[](SectionKey key) const {
  static const Entry empty;
  return nested(has(key) ? setting(key).entries.front() : empty);
}

std::span<const Entry> SampledEntry::entries(const Key& key) const {
  if (!has(key)) return {};
  return setting(key).entries;
}

Vec3d SampledEntry::direction(VectorKey key) const {
  const Vec3d given = (*this)[key];
  if (length(given) > 1e-12) return normalized(given);
  throw InputError(where(key), std::string(key.key->name) + " is zero", "give a direction");
}

std::vector<Vec3d> SampledEntry::points(TableKey key) const {
  const std::vector<Quantity>& numbers = setting(key).numbers;
  std::vector<Vec3d> rows;
  for (std::size_t i = 0; i + 2 < numbers.size(); i += 3) {
    rows.push_back({numbers[i].constant, numbers[i + 1].constant, numbers[i + 2].constant});
  }
  return rows;
}

}  // namespace kiln
