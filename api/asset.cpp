#include <utility>

#include "api/data.h"
#include "api/guard.h"
#include "cook/cook.h"
#include "fracture/fracture.h"
#include "io/asset/asset_file.h"
#include "io/mesh/mesh_file.h"
#include "simulate/geometry/public_values.h"

namespace kiln {
namespace {

std::shared_ptr<const api::Asset::Data> cook_soup(Soup soup, const api::CookOptions& given) {
  CookOptions options{.unit = given.unit,
                      .scale = given.scale,
                      .fit = given.fit,
                      .center = given.center,
                      .translate = from_public(given.translate),
                      .weld = given.weld,
                      .solidify = given.solidify,
                      .simplify = given.simplify,
                      .hulls = given.hulls,
                      .hull_vertices = given.hull_vertices,
                      .tets = given.tets};
  if (given.up) options.up = parse_up_axis({&*given.up, 1});
  Cooked cooked = cook(std::move(soup), options);
  return std::make_shared<const api::Asset::Data>(
      api::Asset::Data{std::move(cooked.asset), std::move(cooked.report.warnings)});
}

FractureOptions fracture_options(const api::FractureOptions& given) {
  FractureOptions options{.pattern = static_cast<FracturePattern>(given.pattern),
                          .chunks = given.chunks,
                          .slices = given.slices,
                          .seed = given.seed};
  if (given.impact) options.impact = from_public(*given.impact);
  for (const api::Vec3& site : given.sites) options.sites.push_back(from_public(site));
  return options;
}

}  // namespace

namespace api {

Asset::Asset(std::shared_ptr<const Data> data) : data_(std::move(data)) {}

Asset Asset::load(const std::string& path) {
  return guarded(
      [&] { return Asset(std::make_shared<const Data>(Data{read_asset(Input(path))})); });
}

Asset Asset::cook(const std::string& mesh_path, const CookOptions& options) {
  return guarded([&] { return Asset(cook_soup(read_mesh_file(mesh_path), options)); });
}

Asset Asset::cook(const Mesh& mesh, const CookOptions& options) {
  return guarded([&] { return Asset(cook_soup({.mesh = checked_mesh(mesh)}, options)); });
}

Asset Asset::fracture(const FractureOptions& options) const {
  return guarded([&] {
    FractureResult result = kiln::fracture(data_->asset, fracture_options(options));
    return Asset(
        std::make_shared<const Data>(Data{std::move(result.asset), std::move(result.warnings)}));
  });
}

void Asset::save(const std::string& path) const {
  guarded([&] {
    Output output(path);
    write_asset(data_->asset, output);
  });
}

Mesh Asset::mesh() const { return to_public(data_->asset.mesh); }

std::optional<Mass> Asset::mass() const {
  const ShapeMass mass = solid_mass(data_->asset.mesh);
  return mass.volume > 0 ? std::optional(to_public(mass)) : std::nullopt;
}

std::vector<std::vector<Vec3>> Asset::hulls() const {
  std::vector<std::vector<Vec3>> all;
  all.reserve(data_->asset.hulls.size());
  for (const Hull& hull : data_->asset.hulls) all.push_back(to_public(kiln::Mesh{hull}).vertices);
  return all;
}

std::vector<Chunk> Asset::chunks() const {
  std::vector<Chunk> all;
  all.reserve(data_->asset.chunks.size());
  for (const kiln::Chunk& chunk : data_->asset.chunks) {
    all.push_back({chunk.parent, chunk.support,
                   to_public(ShapeMass{chunk.volume, chunk.centroid, chunk.inertia}),
                   to_public(chunk.mesh)});
  }
  return all;
}

std::vector<Bond> Asset::bonds() const {
  std::vector<Bond> all;
  all.reserve(data_->asset.bonds.size());
  for (const kiln::Bond& bond : data_->asset.bonds) {
    all.push_back({bond.chunks, bond.area, to_public(bond.normal), to_public(bond.centroid)});
  }
  return all;
}

const std::vector<std::string>& Asset::warnings() const { return data_->warnings; }

}  // namespace api
}  // namespace kiln
