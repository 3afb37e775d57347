#include "cli/cook_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <mutex>
#include <set>

#include "cli/cook_stamp.h"
#include "core/threads.h"
#include "io/mesh/mesh_file.h"

namespace kiln {
namespace {

namespace fs = std::filesystem;

struct FolderJob {
  fs::path input;
  fs::path name;  ///< Where the input would lie in the output folder.
  std::string output;
  std::string clashes_with;  ///< An earlier input that has this output.

  ExitCode code = ExitCode::done;
  bool is_unchanged = false;
  bool is_finished = false;
  CookOutcome outcome;
};

bool is_cook_folder(const fs::path& path) {
  std::error_code error;
  return fs::is_directory(path, error);
}

void add_meshes_under(const fs::path& folder, std::vector<FolderJob>& jobs) {
  std::set<fs::path> found;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (has_mesh_extension(entry->path().string()) && !is_cook_folder(entry->path())) {
      found.insert(entry->path());
    }
  }
  if (error) throw_file_error(folder.string(), "search", error.value());
  if (found.empty()) {
    throw InputError({folder.string()}, "there are no meshes in this folder",
                     "name OBJ, STL, PLY, OFF, glTF, GLB, 3MF, FBX or DAE files");
  }
  for (const fs::path& path : found) jobs.push_back({path, path.lexically_relative(folder)});
}

/// chest.fbx becomes chest.h5, or chest.fbx.h5 if there is also a chest.glb.
void name_folder_outputs(std::vector<FolderJob>& jobs, const fs::path& folder) {
  const auto short_name = [](const FolderJob& job) {
    return fs::path(job.name).replace_extension(".h5");
  };
  std::map<fs::path, std::set<fs::path>> sources;
  for (const FolderJob& job : jobs) sources[short_name(job)].insert(job.name);
  std::map<std::string, std::string> owners;
  for (FolderJob& job : jobs) {
    const bool is_unique = sources[short_name(job)].size() == 1;
    job.output =
        (folder / (is_unique ? short_name(job) : fs::path(job.name).concat(".h5"))).string();
    const auto [owner, is_new] = owners.try_emplace(job.output, job.input.string());
    if (!is_new) job.clashes_with = owner->second;
  }
}

std::vector<FolderJob> plan_folder_jobs(const std::vector<std::string>& inputs,
                                        const fs::path& folder) {
  std::vector<FolderJob> jobs;
  std::set<fs::path> seen;
  for (const std::string& input : inputs) {
    if (is_standard_stream(input)) {
      throw InputError({}, "standard input has no name to give its asset in a folder",
                       "cook it alone, with -o FILE");
    }
    if (!seen.insert(fs::path(input).lexically_normal()).second) continue;
    if (is_cook_folder(input)) {
      add_meshes_under(input, jobs);
    } else {
      jobs.push_back({input, fs::path(input).filename()});
    }
  }
  name_folder_outputs(jobs, folder);
  return jobs;
}

void make_cook_folder(const fs::path& folder) {
  std::error_code error;
  if ((fs::exists(folder, error) || folder.extension() == ".h5") && !is_cook_folder(folder)) {
    throw InputError({folder.string()}, "this names a file, and many meshes cook into a folder",
                     "name a folder with -o");
  }
  fs::create_directories(folder, error);
  if (error && !is_cook_folder(folder)) throw_file_error(folder.string(), "create", error.value());
}

void cook_folder_job(FolderJob& job, const CookSettings& settings, bool force) {
  if (!job.clashes_with.empty()) {
    throw InputError(
        {job.input.string()},
        fmt::format("{} is already the asset of {}", job.output, job.clashes_with),
        "name the folder that holds both, which keeps their subfolders, or rename one");
  }
  check_cook_output(job.input.string(), job.output);
  const Input input = open_mesh_file(job.input.string());
  const CookedState state = cooked_state(input, job.output, settings);
  const bool is_kept = state.is_edited && !force;
  job.is_unchanged = state.is_current && (state.is_as_cooked || is_kept);
  if (is_kept) {
    const std::string cause = job.output + " was fractured or edited after it was cooked";
    if (!state.is_current) {
      throw InputError({job.input.string()}, cause + ", and cooking again would replace it",
                       "move it away, or add --force");
    }
    job.outcome.warnings.push_back(cause + ", and is left as it is; --force would replace it");
  }
  if (job.is_unchanged) return;
  if (!force) refuse_other_kind(job.output, OutputKind::asset);
  make_cook_folder(fs::path(job.output).parent_path());
  Output output(job.output);
  job.outcome = cook_file(input, output, settings);
  if (job.outcome.failures.empty()) {
    write_cook_stamp(input, job.output, settings, job.outcome.side_files);
  } else {
    job.code = ExitCode::check_failed;
  }
}

void attempt_folder_job(FolderJob& job, const CookSettings& settings, bool force) {
  const auto fail = [&](ExitCode code, const Error& error) {
    job.code = code;
    job.outcome.failures = {error.what()};
  };
  try {
    cook_folder_job(job, settings, force);
  } catch (const InputError& error) {
    fail(ExitCode::bad_input, error);
  } catch (const MachineError& error) {
    fail(ExitCode::machine_failed, error);
  } catch (const std::bad_alloc&) {
    fail(ExitCode::machine_failed,
         Error({job.input.string()}, "out of memory", "use fewer --threads, or allow more memory"));
  }
}

/// An asset's name changes when a mesh of the same stem comes or goes. The asset under the old name
/// would go on being sampled by `files: FOLDER/*.h5`.
void clear_stale_assets(const fs::path& folder, const std::vector<const FolderJob*>& jobs,
                        Report& report) {
  std::error_code error;
  std::set<fs::path> current;
  std::map<fs::path, const FolderJob*> job_of_mesh;
  for (const FolderJob* job : jobs) {
    current.insert(fs::path(job->output).filename());
    job_of_mesh.try_emplace(fs::weakly_canonical(job->input, error), job);
  }
  for (const auto& [asset, mesh] : stamped_assets(folder)) {
    if (current.contains(asset.filename())) continue;
    const auto found = job_of_mesh.find(mesh);
    if (found == job_of_mesh.end()) {
      if (!fs::exists(mesh, error))
        report.warn({asset.string()}, fmt::format("its mesh {} is gone", mesh.string()),
                    "delete the asset, unless it is still wanted");
      continue;
    }
    const FolderJob& job = *found->second;
    const bool is_removed = job.code == ExitCode::done && remove_stamped_asset(asset);
    report.warn({asset.string()},
                fmt::format("{}: the asset of {} is now {}", is_removed ? "removed" : "out of date",
                            job.input.string(), job.output));
  }
}

std::string_view folder_job_status(const FolderJob& job) {
  if (job.code != ExitCode::done) return "failed";
  return job.is_unchanged ? "unchanged" : "cooked";
}

Json folder_job_report(const FolderJob& job) {
  Json entry = Json::object();
  entry.set("file", job.input.string())
      .set("asset", job.output)
      .set("status", folder_job_status(job));
  for (const auto& [key, value] : job.outcome.values) entry.set(key, value);
  return entry.set("warnings", job.outcome.warnings).set("errors", job.outcome.failures);
}

}  // namespace

bool cooks_into_folder(const std::vector<std::string>& inputs, const std::string& output) {
  return inputs.size() > 1 || std::ranges::any_of(inputs, is_cook_folder) ||
         output.ends_with('/') || is_cook_folder(output);
}

ExitCode cook_into_folder(const std::vector<std::string>& inputs, const std::string& folder,
                          const CookSettings& settings, bool force, Report& report) {
  if (is_standard_output(folder))
    throw InputError({}, "many meshes cook into a folder", "add -o FOLDER");
  std::vector<FolderJob> jobs = plan_folder_jobs(inputs, folder);
  for (const FolderJob& job : jobs) note_input(job.input.string());
  make_cook_folder(folder);
  std::mutex telling;
  std::size_t told = 0;  // Jobs are told in their order, whichever ends first.
  parallel_for(jobs.size(), [&](std::size_t index) {
    attempt_folder_job(jobs[index], settings, force);
    const std::lock_guard lock(telling);
    jobs[index].is_finished = true;
    for (; told < jobs.size() && jobs[told].is_finished; ++told) {
      tell_cook_outcome(jobs[told].input.string(), jobs[told].outcome, report);
    }
  });

  std::map<fs::path, std::vector<const FolderJob*>> by_folder;
  for (const FolderJob& job : jobs) by_folder[fs::path(job.output).parent_path()].push_back(&job);
  for (const auto& [each, its_jobs] : by_folder) clear_stale_assets(each, its_jobs, report);

  std::map<std::string_view, int> counts;
  Json files = Json::array();
  for (const FolderJob& job : jobs) {
    ++counts[folder_job_status(job)];
    files.push(folder_job_report(job));
  }
  for (const std::string_view status : {"cooked", "unchanged", "failed"})
    report.set(status, counts[status]);
  report.set("files", files);
  print_summary(fmt::format("{}: {} cooked, {} unchanged, {} failed", folder, counts["cooked"],
                            counts["unchanged"], counts["failed"]));
  return std::ranges::max_element(jobs, {}, &FolderJob::code)->code;
}

}  // namespace kiln
