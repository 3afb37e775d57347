#pragma once

#include "simulate/scene/shape_keys.h"
#include "simulate/schema/key.h"

namespace kiln {

struct FractureKeys : Section {
  FractureKeys() : Section("Fracture", "The options of `kiln fracture`.") {}

  OptionKey pattern = add({.name = "pattern",
                           .fallback = "voronoi",
                           .words = "voronoi slice radial cutout pieces",
                           .doc = "How the first level is cut. Deeper levels are Voronoi."});
  IntegersKey chunks = add({.name = "chunks",
                            .only = "voronoi radial cutout pieces",
                            .fallback = "[50]",
                            .limits = {1, 1e6},
                            .doc = "Cells at each level: [8, 5] makes 8 and cuts each in 5."});
  IntegersKey slices = add({.name = "slices",
                            .only = "slice",
                            .fallback = "[2, 2, 2]",
                            .limits = {1, 1e6},
                            .count = 3,
                            .implies_type = true,
                            .doc = "Equal slices along x, y and z."});
  SeedKey seed = add({.name = "seed", .fallback = "0", .doc = "Independent of the scene's seed."});
  VectorKey impact = add({.name = "impact",
                          .only = "voronoi radial",
                          .unit = "m",
                          .fixed = true,
                          .doc = "A point that cells cluster around, or that cracks start from."});
  IntegerKey clusters = add({.name = "clusters",
                             .only = "voronoi",
                             .fallback = "0",
                             .limits = {0, 1e6},
                             .doc = "Random points that cells cluster around."});
  NumberKey radius =
      add({.name = "radius",
           .only = "voronoi",
           .unit = "m",
           .limits = positive,
           .fixed = true,
           .doc = "The radius of a cluster. If not given, a tenth of the longest side."});
  VectorKey stretch = add({.name = "stretch",
                           .fallback = "[1, 1, 1]",
                           .limits = positive,
                           .fixed = true,
                           .doc = "Lengthens Voronoi cells along each axis, like wood grain."});
  TableKey sites = add({.name = "sites",
                        .only = "voronoi",
                        .unit = "m",
                        .count = 3,
                        .doc = "In place of the first level's random sites."});
  TextKey sites_file = add({.name = "sites_file",
                            .only = "voronoi",
                            .excludes = "sites",
                            .doc = "A text or CSV file of sites, relative to the scene file."});
  NumberKey jitter = add({.name = "jitter",
                          .only = "slice radial cutout",
                          .limits = {0, 1},
                          .fixed = true,
                          .doc = "How uneven the cuts are."});
  PairKey brick =
      add({.name = "brick",
           .only = "cutout",
           .unit = "m",
           .limits = positive,
           .fixed = true,
           .implies_type = true,
           .doc = "The length and height of a brick, in place of the first level's count."});
  TextKey cutout = add({.name = "cutout",
                        .only = "cutout",
                        .implies_type = true,
                        .excludes = "brick",
                        .doc = "An SVG file or a list of points, whose lines are cut along."});
  PairKey tile = add({.name = "tile",
                      .only = "cutout",
                      .unit = "m",
                      .limits = positive,
                      .fixed = true,
                      .doc = "Repeats that drawing at this width and height."});
  NumberKey noise = add({.name = "noise",
                         .only = "slice",
                         .unit = "m",
                         .limits = non_negative,
                         .fixed = true,
                         .implies_type = true,
                         .doc = "How far the cuts stray from flat."});
  NumberKey noise_size = add({.name = "noise_size",
                              .only = "slice",
                              .unit = "m",
                              .limits = positive,
                              .fixed = true,
                              .doc = "The width of their bumps."});
  NumberKey gap = add({.name = "gap",
                       .unit = "m",
                       .limits = positive,
                       .fixed = true,
                       .doc = "Separate parts this near each other are bonded. If not given, a "
                              "ten-thousandth of the longest side."});
  IntegerKey support_depth =
      add({.name = "support_depth",
           .limits = {0, 20},
           .doc = "Bonds join the chunks at this depth. If not given, the leaves."});
  IntegersKey support = add({.name = "support",
                             .limits = {0, 1e7},
                             .doc = "Bonds join these chunks, whatever their depth."});
  TextKey bonds = add({.name = "bonds",
                       .doc = "A JSON file of bonds, as `kiln export` writes it, in place of "
                              "those that are found."});
};

struct LoadedAssetKeys : Section {
  LoadedAssetKeys()
      : Section(
            "Loaded asset",
            "What an asset entry turned out to hold. kiln writes this into a recording's scene, "
            "so that columns keep their sizes when only the sampled assets are stored.") {}

  IntegerKey files =
      add({.name = "files", .limits = {1, 1e6}, .required = true, .doc = "How many assets."});
  IntegerKey chunks = add({.name = "chunks",
                           .limits = {0, 1e6},
                           .required = true,
                           .doc = "The most leaf chunks in any."});
  IntegerKey bonds =
      add({.name = "bonds", .limits = {0, 1e7}, .required = true, .doc = "The most bonds in any."});
  IntegerKey hulls =
      add({.name = "hulls", .limits = {0, 1e7}, .required = true, .doc = "The most hulls in any."});
  IntegerKey all_chunks = add({.name = "all_chunks",
                               .fallback = "0",
                               .limits = {0, 1e7},
                               .doc = "The most chunks in any, at all depths."});
  SeedKey digest = add({.name = "digest", .required = true, .doc = "A hash of their geometry."});
};

struct AssetKeys : Section {
  AssetKeys()
      : Section("Asset",
                "A cooked file, or a mesh or shape that is cooked on loading, with the options of "
                "`kiln cook`. It needs one of `file`, `files` and `shape`.") {}

  TextKey file = add({.name = "file",
                      .excludes = "shape",
                      .doc = "A cooked asset or a mesh, relative to the scene file."});
  TextKey files =
      add({.name = "files",
           .excludes = "file",
           .doc = "A pattern such as `cooked/*.h5`. Matches are sorted by name, and each "
                  "body that uses the asset samples one."});
  SectionKey shape = add({.name = "shape",
                          .fixed = true,
                          .excludes = "files",
                          .section = section_of<ShapeKeys>,
                          .doc = "A shape to tessellate: any but a plane or a compound."});
  TextKey unit = add(
      {.name = "unit", .doc = "Such as `mm` or `in`, or metres per unit, in place of the file's."});
  OptionKey up =
      add({.name = "up", .words = "x y z", .doc = "The mesh's up axis, in place of the file's."});
  NumberKey scale = add({.name = "scale",
                         .fallback = "1",
                         .limits = positive,
                         .fixed = true,
                         .doc = "Multiplies every length."});
  NumberKey fit = add({.name = "fit",
                       .unit = "m",
                       .limits = positive,
                       .fixed = true,
                       .doc = "Scales the longest side of the bounding box to this."});
  FlagKey center = add({.name = "center",
                        .fallback = "false",
                        .doc = "Moves the middle of the bounding box to the origin."});
  VectorKey translate = add({.name = "translate",
                             .unit = "m",
                             .fallback = "[0, 0, 0]",
                             .fixed = true,
                             .doc = "Moves the mesh, after `center`."});
  NumberKey weld = add({.name = "weld",
                        .unit = "m",
                        .fallback = "1e-5",
                        .limits = non_negative,
                        .fixed = true,
                        .doc = "Vertices this close become one."});
  FlagKey pieces = add({.name = "pieces",
                        .fallback = "false",
                        .doc = "Does not weld closed pieces to each other. The fracture pattern "
                               "`pieces` implies it."});
  FlagKey solidify = add({.name = "solidify",
                          .fallback = "false",
                          .doc = "Makes a closed solid of an open or self-intersecting mesh."});
  IntegerKey simplify = add({.name = "simplify",
                             .fallback = "0",
                             .limits = {0, 1e9},
                             .doc = "The most triangles to keep; 0 keeps all."});
  IntegerKey hulls = add({.name = "hulls",
                          .fallback = "1",
                          .limits = {0, 1e6},
                          .doc = "The most convex hulls to build."});
  IntegerKey hull_vertices = add({.name = "hull_vertices",
                                  .fallback = "64",
                                  .limits = {0, 1e6},
                                  .doc = "The most vertices in a hull; 0 sets no limit."});
  NumberKey tets = add({.name = "tets",
                        .unit = "m",
                        .limits = positive,
                        .fixed = true,
                        .doc = "Also fills it with tetrahedra of about this size."});
  SectionKey fracture = add({.name = "fracture",
                             .fixed = true,
                             .section = section_of<FractureKeys>,
                             .doc = "Cuts it into bonded chunks. A cooked file takes this too."});
  SectionKey loaded = add({.name = "loaded",
                           .fixed = true,
                           .section = section_of<LoadedAssetKeys>,
                           .doc = "Written by kiln."});
};

}  // namespace kiln
