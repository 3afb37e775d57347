#include "cli/benchmarks.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <future>
#include <set>

#include "cli/examples.h"
#include "cli/run_setup.h"
#include "core/threads.h"
#include "io/recording/run_output.h"
#include "io/scene/scene_file.h"
#include "simulate/compute/gpu_error.h"
#include "simulate/schema/scalar_text.h"
#include "simulate/world/backend.h"

namespace kiln {
namespace {

/// Paths are relative to configs/. cmake/examples.cmake writes the list.
constexpr ExampleFile benchmark_files[]{
#include "cli/benchmark_files.inc"
};

struct Benchmark {
  std::string_view name, scene;
  std::vector<std::string> sets;
};

const std::vector<Benchmark>& all_benchmarks() {
  const std::string tgs = "solver.type=tgs";
  const std::string unrecorded = "record.every=0";
  static const std::vector<Benchmark> all{
      {"pyramid", "pyramid", {unrecorded}},
      {"chains_tgs", "chains", {tgs, unrecorded}},
      {"cloth_xpbd", "cloth", {"cloths.sheet.method=xpbd"}},
      {"dam_break_pbf", "dam_break", {"particles.water.method=pbf", "steps=15"}},
      {"batch_tgs", "batch", {tgs}},
      {"batch", "batch", {}},
      {"cartpoles_tgs", "cartpoles", {tgs}},
      {"cartpoles", "cartpoles", {}},
      {"quadrupeds_tgs", "quadrupeds", {tgs}},
      {"large_pile_tgs", "large_pile", {tgs}},
      {"quadrupeds", "quadrupeds", {}},
      {"large_pile", "large_pile", {"steps=40"}},
  };
  return all;
}

/// Holds the scenes, and each run's recording.
class BenchmarkFolder {
 public:
  BenchmarkFolder() {
    std::string name = std::filesystem::temp_directory_path() / "kiln-bench-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw_file_error(name, "write", errno);
    path_ = name;
  }
  BenchmarkFolder(const BenchmarkFolder&) = delete;
  BenchmarkFolder& operator=(const BenchmarkFolder&) = delete;
  ~BenchmarkFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

  void write(const ExampleFile& file) const {
    std::filesystem::create_directories((path_ / file.path).parent_path());
    Output output(path_ / file.path, Output::Content::text);
    output.write(file.text);
    output.commit();
  }

 private:
  std::filesystem::path path_;
};

struct TimedRun {
  double seconds;
  std::uint64_t hash;
};

/// From making the worlds to the finished recording. Nothing if it is not done by the deadline.
std::optional<TimedRun> time_run(const PreparedRun& run, const RunOptions& options,
                                 const std::string& path, RunClock::time_point deadline) {
  const RunClock::time_point started = RunClock::now();
  if (started >= deadline) return std::nullopt;
  set_thread_count(options.threads);
  std::filesystem::remove(path);
  std::filesystem::remove(journal_path(path));
  RunOutput output(path, run.header, {});
  Runner runner(run.plan, run.header.episode_count, options);
  std::int64_t begun = 0;
  const auto next_job = [&] {
    return begun < run.header.episode_count ? std::optional(Job{begun++}) : std::nullopt;
  };
  RunControl control;
  control.is_trial = true;
  auto running =
      std::async(std::launch::async, [&] { runner.run(next_job, output.journal(), control); });
  if (running.wait_until(deadline) == std::future_status::timeout) control.stop = true;
  running.get();
  if (control.stop) return std::nullopt;
  const std::uint64_t hash = output.commit(true, "");
  return TimedRun{seconds_since(started), hash};
}

/// The fastest come first, so that a lack of time costs only the slowest.
std::vector<RunOptions> table_columns(const BenchmarkOptions& options) {
  const int most = thread_count();
  std::vector<RunOptions> columns;
  if (options.gpu)
    columns.push_back({.backend = Backend::cuda, .threads = most, .device = *options.gpu});
  for (int threads = most; options.on_cpu && threads > 0;) {
    columns.push_back({.threads = threads});
    threads = static_cast<int>(std::bit_floor(static_cast<unsigned>(threads - 1)));
  }
  return columns;
}

/// Prints one row. Returns whether all of its runs gave one hash.
bool run_benchmark(const Benchmark& benchmark, const std::vector<RunOptions>& columns,
                   const BenchmarkFolder& folder, RunClock::time_point deadline, Json& entries) {
  const PreparedRun run(
      load_scene(folder / fmt::format("bench/{}.yaml", benchmark.scene), {.sets = benchmark.sets}));
  std::string row = fmt::format("{:<15}", benchmark.name);
  std::set<std::string> hashes;
  for (const RunOptions& column : columns) {
    std::optional<TimedRun> timed;
    try {
      timed = time_run(run, column, folder / "run.h5", deadline);
    } catch (const GpuError& error) {
      if (!error.lacks_memory) throw;
    }
    row += fmt::format("{:>9}", timed ? fmt::format("{:.3f}", timed->seconds) : "-");
    if (!timed) continue;
    hashes.insert(hash_digits(timed->hash));
    entries.push(Json::object()
                     .set("name", benchmark.name)
                     .set("backend", backend_name(column.backend))
                     .set("threads", column.threads)
                     .set("seconds", timed->seconds)
                     .set("hash", hash_digits(timed->hash)));
  }
  print_summary(fmt::format("{}  {}", row, fmt::join(hashes, " differs from ")));
  return hashes.size() <= 1;
}

}  // namespace

void require_benchmarks(const std::vector<std::string>& names) {
  std::vector<std::string_view> known;
  for (const Benchmark& benchmark : all_benchmarks()) known.push_back(benchmark.name);
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) > 0) continue;
    throw InputError({}, fmt::format("there is no benchmark '{}'", name),
                     suggest_name(name, known));
  }
}

int run_benchmarks(const BenchmarkOptions& options, Report& report) {
  const RunClock::time_point end =
      RunClock::now() + std::chrono::duration_cast<RunClock::duration>(
                            std::chrono::duration<double>(options.seconds));
  std::vector<Benchmark> chosen = all_benchmarks();
  std::erase_if(chosen, [&](const Benchmark& benchmark) {
    return !options.names.empty() && std::ranges::count(options.names, benchmark.name) == 0;
  });
  const BenchmarkFolder folder;
  for (const ExampleFile& file : benchmark_files) folder.write(file);

  const std::vector<RunOptions> columns = table_columns(options);
  std::string head = fmt::format("{:<15}", "seconds on");
  for (const RunOptions& column : columns) {
    head += fmt::format(
        "{:>9}", column.backend == Backend::cuda ? "cuda" : fmt::format("{} cpu", column.threads));
  }
  if (options.gpu) report.set("gpu", describe_gpu(*options.gpu).name);
  print_summary(head + "  hash");
  Json entries = Json::array();
  int differing = 0;
  for (auto left = std::ssize(chosen); const Benchmark& benchmark : chosen) {
    // Each may take twice its even share of the time that is left.
    const RunClock::time_point now = RunClock::now();
    const RunClock::time_point deadline = now + (end - now) * 2 / (1 + left--);
    if (!run_benchmark(benchmark, columns, folder, deadline, entries)) ++differing;
  }
  report.set("benchmarks", entries);
  return differing;
}

}  // namespace kiln
