// The checked form of a scene's maps, and a view of one with an episode's samples put in.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/pose.h"
#include "core/value.h"
#include "simulate/schema/key.h"
#include "simulate/schema/variable.h"

namespace kiln {

/// A constant, unless `variable` is set.
struct Quantity {
  double constant = 0;
  const Variable* variable = nullptr;
};

struct Entry;

/// The value of one key. Which members are filled depends on the key's kind.
struct Setting {
  const Key* key = nullptr;
  Mark mark;
  /// Also a flag as 0 or 1, the index of an option, and that of the entry which a name refers to.
  std::vector<Quantity> numbers;
  std::vector<std::string> words;
  std::vector<Entry> entries;
  std::size_t columns = 0;  ///< Of a table.
  /// Picks one of `alternatives`, or is the random rotation.
  const Variable* variable = nullptr;
  std::vector<Setting> alternatives;

  /// What it may turn out to be: itself, or its alternatives.
  std::span<const Setting> outcomes() const;
};

/// One map. It holds only the keys that the user gave.
struct Entry {
  std::string name;
  Mark mark;
  const AddedType* added_type = nullptr;
  std::vector<Setting> settings;
  /// A named entry, and the scene itself, own the variables of all that is nested in them.
  std::vector<std::unique_ptr<const Variable>> variables;

  const Setting* find(const Key& key) const;
  std::int32_t sample_count() const;
};

/// Reads an entry by key, with defaults filled in. Reading a key that has neither a value nor a
/// default is a bug: ask has() first.
class SampledEntry {
 public:
  /// `samples` are those of the named entry that holds this one. Without them, only keys that
  /// cannot be random may be read.
  explicit SampledEntry(const Entry& entry, std::span<const double> samples = {})
      : entry_(&entry), samples_(samples) {}

  const Entry& entry() const { return *entry_; }
  bool has(const Key& key) const { return entry_->find(key) != nullptr; }
  /// The key's value, with any random choice resolved.
  const Setting& setting(const Key& key) const;
  /// The location of the key's value if it was given, or else of the entry.
  Location where(const Key& key) const;
  Location where() const { return entry_->mark.location(); }

  double operator[](NumberKey key) const { return component(key, 0); }
  Vec3d operator[](VectorKey key) const;
  Quatd operator[](RotationKey key) const;
  std::int64_t operator[](IntegerKey key) const;
  std::vector<int> operator[](IntegersKey key) const;
  std::uint64_t operator[](SeedKey key) const;
  bool operator[](FlagKey key) const { return component(key, 0) != 0; }
  const std::string& operator[](TextKey key) const { return setting(key).words.front(); }
  std::span<const std::string> operator[](TextsKey key) const;
  /// A section that was not given holds its defaults.
  SampledEntry operator[](SectionKey key) const;
  std::span<const Entry> operator[](ListKey key) const { return entries(key); }
  std::span<const Entry> operator[](NamedKey key) const { return entries(key); }

  /// `Enum` lists the option's words in the same order.
  template <class Enum>
  Enum option(OptionKey key) const {
    return static_cast<Enum>(static_cast<int>(component(key, 0)));
  }
  /// Which entry of Key::refers_to the value names.
  std::size_t referent(const Key& key) const { return static_cast<std::size_t>(component(key, 0)); }
  double component(const Key& key, std::size_t index) const;
  float single(NumberKey key) const { return static_cast<float>(component(key, 0)); }
  /// The vector, normalised. Throws InputError if it is zero.
  Vec3d direction(VectorKey key) const;
  /// The rows of a table with three columns.
  std::vector<Vec3d> points(TableKey key) const;
  /// An item of one of this entry's lists.
  SampledEntry nested(const Entry& item) const { return SampledEntry(item, samples_); }

 private:
  std::span<const Entry> entries(const Key& key) const;
  double value_of(const Quantity& quantity) const;

  const Entry* entry_;
  std::span<const double> samples_;
};

}  // namespace kiln
