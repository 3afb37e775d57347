#include "io/container/recording_header.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "simulate/run/rows.h"
#include "simulate/schema/key.h"

namespace kiln {
namespace {

constexpr std::array<std::string_view, 3> cadence_words{"episode", "frame", "event"};
constexpr std::array<std::string_view, 3> meaning_words{"plain", "orientation", "body_column"};

template <class Item, class Text>
std::vector<std::string> texts_of(const std::vector<Item>& items, Text text) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const Item& item : items) texts.emplace_back(std::invoke(text, item));
  return texts;
}

void write_stored_layout(const Hdf5Group& root, const Layout& layout) {
  const Hdf5Group group = root.create_group("scene/channels");
  group.write_texts("path", texts_of(layout.channels, &Channel::path));
  group.write_texts("cadence", texts_of(layout.channels, [](const Channel& channel) {
                      return cadence_words.at(static_cast<std::size_t>(channel.cadence));
                    }));
  group.write_texts("meaning", texts_of(layout.channels, [](const Channel& channel) {
                      return meaning_words.at(static_cast<std::size_t>(channel.meaning));
                    }));
  group.write_texts("names", texts_of(layout.channels, &Channel::names));
  root.write_texts("scene/name_lists", texts_of(layout.name_lists, &NameList::path));
  for (const NameList& list : layout.name_lists) root.write_texts(list.path, list.names);
  if (layout.tables.empty()) return;
  root.write_texts("scene/tables", texts_of(layout.tables, &IndexTable::path));
  for (const IndexTable& table : layout.tables) {
    root.write_bytes(table.path, Hdf5Type::of<std::int32_t>(),
                     {std::ssize(table.indices) / table.columns, table.columns},
                     std::as_bytes(std::span(table.indices)));
  }
}

template <class Enum>
Enum stored_word(const Hdf5Group& group, std::span<const std::string_view> words,
                 const std::string& word) {
  const auto found = std::ranges::find(words, word);
  if (found == words.end()) group.refuse("", "holds the unknown word '" + word + "'");
  return static_cast<Enum>(found - words.begin());
}

void read_channel_shape(const Hdf5Group& root, const Layout& layout, Channel& channel) {
  const Hdf5Dataset dataset = root.dataset(channel.path);
  constexpr std::array types{ElementType::uint8, ElementType::int32, ElementType::int64,
                             ElementType::float32, ElementType::float64};
  const auto* type = std::ranges::find(types, dataset.type(), stored_type);
  if (type == types.end() || dataset.extents().empty()) dataset.refuse("", "has the wrong type");
  channel.type = *type;
  channel.shape.assign(dataset.extents().begin() + 1, dataset.extents().end());
  dataset.require_room(1, row_size(channel));
  channel.units = dataset.text("units");

  const NameList* list = find_names(layout, channel.names);
  const bool labels_fit = channel.names.empty() || (list != nullptr && !channel.shape.empty() &&
                                                    channel.shape[0] == std::ssize(list->names));
  const bool meaning_fits =
      (channel.meaning != Meaning::orientation ||
       (!channel.shape.empty() && channel.shape.back() == 4)) &&
      (channel.meaning != Meaning::body_column || channel.type == ElementType::int32);
  const bool rows_count = channel.cadence != Cadence::event || row_elements(channel) > 0;
  if (!labels_fit || !meaning_fits || !rows_count)
    dataset.refuse("", "has the wrong shape or type");
}

IndexTable read_index_table(const Hdf5Group& root, const std::string& path) {
  const Hdf5Dataset dataset = root.dataset(path, {any_extent, any_extent});
  IndexTable table{path, dataset.extents()[1]};
  if (table.columns < 1 || table.columns > 4) dataset.refuse("", "has the wrong shape");
  dataset.require_room(dataset.rows(), table.columns * sizeof(std::int32_t));
  table.indices.resize(static_cast<std::size_t>(dataset.rows() * table.columns));
  dataset.read_rows(0, dataset.rows(), Hdf5Type::of<std::int32_t>(), table.indices.data());
  return table;
}

Layout read_stored_layout(const Hdf5Group& root) {
  Layout layout;
  for (const std::string& path : root.read_texts("scene/name_lists")) {
    layout.name_lists.push_back({path, root.read_texts(path)});
  }
  if (root.has("scene/tables")) {
    for (const std::string& path : root.read_texts("scene/tables"))
      layout.tables.push_back(read_index_table(root, path));
  }
  const Hdf5Group group = root.group("scene/channels");
  const std::vector<std::string> paths = group.read_texts("path");
  const std::vector<std::string> cadences = group.read_texts("cadence", std::ssize(paths));
  const std::vector<std::string> meanings = group.read_texts("meaning", std::ssize(paths));
  const std::vector<std::string> names = group.read_texts("names", std::ssize(paths));
  for (std::size_t index = 0; index < paths.size(); ++index) {
    Channel channel{.path = paths[index],
                    .cadence = stored_word<Cadence>(group, cadence_words, cadences[index]),
                    .meaning = stored_word<Meaning>(group, meaning_words, meanings[index]),
                    .names = names[index]};
    read_channel_shape(root, layout, channel);
    layout.channels.push_back(std::move(channel));
  }
  return layout;
}

void write_provenance(const Hdf5Group& root, const RunHeader& header) {
  root.write_texts("warnings", header.warnings);
  root.write_texts("scene/assets/source", texts_of(header.assets, &SceneAsset::source));
  if (!header.action_files.empty()) {
    std::vector<std::uint64_t> hashes;
    hashes.reserve(header.action_files.size());
    for (const ActionFileIdentity& file : header.action_files) hashes.push_back(file.hash);
    root.write_texts("scene/action_files/action",
                     texts_of(header.action_files, &ActionFileIdentity::action));
    root.write<std::uint64_t>("scene/action_files/hash", hashes);
  }
  if (!header.controller) return;
  root.write<std::uint64_t>("scene/controller",
                            std::vector{header.controller->words, header.controller->files});
}

void read_provenance(const Hdf5Group& root, RunHeader& header) {
  header.warnings = root.read_texts("warnings");
  const auto sources = root.read_texts("scene/assets/source", std::ssize(header.assets));
  for (std::size_t i = 0; i < sources.size(); ++i) header.assets[i].source = sources[i];
  if (root.has("scene/action_files")) {
    const std::vector<std::string> actions = root.read_texts("scene/action_files/action");
    const auto hashes = root.read<std::uint64_t>("scene/action_files/hash", {std::ssize(actions)});
    for (std::size_t i = 0; i < actions.size(); ++i)
      header.action_files.push_back({actions[i], hashes[i]});
  }
  if (!root.has("scene/controller")) return;
  const auto hashes = root.read<std::uint64_t>("scene/controller", {2});
  header.controller = {hashes[0], hashes[1]};
}

}  // namespace

Hdf5Type stored_type(ElementType type) {
  if (type == ElementType::uint8) return Hdf5Type::of<std::uint8_t>();
  return {is_real(type) ? Hdf5Type::real : Hdf5Type::signed_integer, element_size(type)};
}

std::string sample_path(const SampleKey& key) {
  std::string path = "episodes/samples";
  // A URDF's names may hold "//" and "/./", which HDF5 reads as "/" but makes no group for.
  for (const std::string_view part : split_words(key.path, "/")) {
    if (part != ".") path.append("/").append(part);
  }
  return path;
}

std::string stored_asset_path(std::size_t index) { return "scene/assets/" + std::to_string(index); }

void write_run_header(const Hdf5Group& root, const RunHeader& header) {
  if (!root.has_attribute("format_version"))
    root.set_number("format_version", header.format_version);
  root.set_text("kiln_version", header.kiln_version);
  root.set_number("physics_revision", header.physics_revision);
  root.set_number("seed", header.seed);
  root.set_text("rng", header.rng);
  root.set_number("dt", header.dt);

  const Hdf5Group scene = root.create_group("scene");
  scene.set_number("episodes", header.scene_episodes);
  scene.set_number("first_episode", header.first_episode);
  scene.set_number("episode_count", header.episode_count);
  scene.set_number<std::uint8_t>("compression", header.compression ? 1 : 0);
  scene.write_text("text", header.scene_text);
  scene.write_texts("assets/name", texts_of(header.assets, &SceneAsset::name));
  scene.write<std::uint64_t>("assets/hash", header.asset_hashes);
  scene.write_texts("sample_keys", texts_of(header.sample_keys, &SampleKey::path));
  if (!header.plugins.empty()) {
    scene.write_texts("plugins/name", texts_of(header.plugins, &PluginNeed::name));
    scene.write_texts("plugins/version", texts_of(header.plugins, &PluginNeed::version));
  }
  if (!header.decision_names.empty()) root.write_texts("decisions/name", header.decision_names);
  write_stored_layout(root, header.layout);
  if (header.format_version > 1) write_provenance(root, header);
}

RunHeader read_run_header(const Hdf5Group& root) {
  RunHeader header;
  // The header of a journal from format 1 does not say.
  header.format_version =
      root.has_attribute("format_version") ? root.number<int>("format_version") : 1;
  header.kiln_version = root.text("kiln_version");
  header.physics_revision = root.number<int>("physics_revision");
  header.seed = root.number<std::uint64_t>("seed");
  header.rng = root.text("rng");
  header.dt = root.number<double>("dt");

  const Hdf5Group scene = root.group("scene");
  const auto count = [&](const std::string& attribute) {
    const auto value = scene.number<std::int64_t>(attribute);
    if (value < 0 || value > (std::int64_t{1} << 32)) scene.refuse("", "has a wrong " + attribute);
    return value;
  };
  header.scene_episodes = count("episodes");
  header.first_episode = count("first_episode");
  header.episode_count = count("episode_count");
  header.compression = count("compression") != 0;
  header.scene_text = scene.read_text("text");
  for (const std::string& name : scene.read_texts("assets/name"))
    header.assets.push_back({name, {}});
  header.asset_hashes = scene.read<std::uint64_t>("assets/hash", {std::ssize(header.assets)});
  for (const std::string& path : scene.read_texts("sample_keys")) {
    SampleKey& key = header.sample_keys.emplace_back(SampleKey{.path = path});
    const Hdf5Dataset dataset = root.dataset(sample_path(key));
    key.units = dataset.text("units");
    key.is_index = dataset.type().kind != Hdf5Type::real;
  }
  if (scene.has("plugins")) {
    const std::vector<std::string> names = scene.read_texts("plugins/name");
    const std::vector<std::string> versions =
        scene.read_texts("plugins/version", std::ssize(names));
    for (std::size_t i = 0; i < names.size(); ++i)
      header.plugins.push_back({names[i], versions[i]});
  }
  if (root.has("decisions")) header.decision_names = root.read_texts("decisions/name");
  header.layout = read_stored_layout(root);
  if (header.format_version > 1) read_provenance(root, header);
  return header;
}

}  // namespace kiln
