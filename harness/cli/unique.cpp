#include <fmt/format.h>

#include <system_error>

#include "cli/command.hpp"
#include "cli/key_flags.hpp"
#include "cli/messages.hpp"
#include "cli/request_flags.hpp"
#include "keyfiles/key_reader.hpp"
#include "keyfiles/unpack.hpp"
#include "model/call_settings.hpp"
#include "os/staged_file.hpp"
#include "text/error_context.hpp"
#include "uniq/policy.hpp"
#include "unique/file_answer.hpp"
#include "worker/plugin.hpp"
#include "workload/segmentation.hpp"

namespace uniqbench {
namespace {

uniq::Policy load_policy(const std::string& path) {
  try {
    return uniq::Policy::load(path);
  } catch (const std::invalid_argument& error) {
    throw InputError(error.what());
  } catch (const std::system_error& error) {
    throw InputError(error.what());
  }
}

struct UniqueFlags {
  std::string file;
  std::string out;
  bool force = false;
  bool offsets = false;
  std::optional<std::string> backend;
  std::optional<std::string> plugin;
  std::optional<std::string> policy;
  RequestChoices settings;
  KeyFormat format;
  std::optional<Segmentation> segments;

  Flags declare() {
    return concatenate(
        {{Flag{"FILE", "PATH", key_file_help, into(file)}.required(),
          Flag{"--out", "DIR", "The folder to write to, created if missing", into(out)}.required(),
          force_flag(force),
          {"--offsets", "", "Write text unpadded: its bytes in values.npy, and offsets.npy",
           into(offsets)},
          {"--backend", "B", "See `uniqbench list` (default: auto)", into(backend)},
          {"--plugin", "LIB", "Or a backend in a shared library; see docs/plugins.md",
           into(plugin)},
          {"--policy", "FILE", "A rule from `recommend`, which then chooses the backend",
           into(policy)},
          segments_flag(segments)},
         request_flags(settings, "values only"),
         key_flags(format)});
  }
};

const uniq::Backend& find_named(const std::string& name, std::span<const uniq::Backend> backends) {
  std::vector<std::string> known;
  for (const uniq::Backend& backend : backends) {
    if (backend.name == name) return backend;
    known.emplace_back(backend.name);
  }
  throw InputError(fmt::format("--backend: '{}' is not known; {}", name, suggest(name, known)));
}

uniq::Backend choose_backend(const UniqueFlags& flags, std::span<const uniq::Backend> built_in) {
  if (!flags.plugin) {
    return flags.backend ? find_named(*flags.backend, built_in) : uniq::default_backend();
  }
  try {
    // Absolute, or dlopen would search the system's folders for a bare name.
    const uniq::Backend plugin = load_plugin(fs::absolute(*flags.plugin));
    return flags.backend ? find_named(*flags.backend, {&plugin, 1}) : plugin;
  } catch (const uniq::Unavailable& error) {
    throw InputError(fmt::format("--plugin: '{}': {}", *flags.plugin, error.what()));
  }
}

std::optional<uniq::Policy> read_policy(const UniqueFlags& flags) {
  if (!flags.policy) return std::nullopt;
  if (flags.backend || flags.plugin) {
    throw InputError(
        fmt::format("give --policy or {}, and not both", flags.plugin ? "--plugin" : "--backend"));
  }
  return in_context("--policy", [&] { return load_policy(*flags.policy); });
}

void print_summary(const UniqueFlags& flags, const KeyReader& input, const uniq::Options& options,
                   std::size_t groups) {
  const NpyHeader& header = input.header();
  const bool rows = options.axis && header.shape.size() > 1;
  fmt::print(
      "{}{}, {}\n",
      counted(item_count(header, options), name_of(input.dtype()) + (rows ? " row" : " key")),
      flags.segments ? " in " + counted(flags.segments->count, "segment") : "",
      options.order == uniq::Order::consecutive ? counted(groups, "run")
                                                : with_commas(groups) + " distinct");
  if (options.size && *options.size < groups) {
    warn(fmt::format("--size keeps only the first {}", counted(*options.size, "group")));
  }
}

int write_answer(const UniqueFlags& flags, const Invocation& invocation) {
  const uniq::Preset* like = flags.settings.like;
  const uniq::Backend backend = choose_backend(flags, invocation.backends);
  const std::optional<uniq::Policy> policy = read_policy(flags);
  const fs::path path = flags.file;
  KeyReader input(path, flags.format);
  if (!input.reading().empty()) inform(input.reading());
  const NpyHeader& header = input.header();
  const uniq::Options options = flags.settings.options({}, header.type.dtype, header.shape.size());
  const fs::path folder = flags.out;
  if (flags.offsets &&
      (input.dtype() != uniq::DType::string || (options.axis && header.shape.size() > 1))) {
    throw InputError("--offsets is for keys that are text, read flat");
  }
  if (options.fill_value && input.dtype() == uniq::DType::string) {
    throw InputError("--fill-value is for numbers; text is padded with empty strings");
  }
  std::vector<CommandInput> inputs{
      {path == standard_input ? fs::path("/dev/stdin") : path, "the input"}};
  std::vector<std::int64_t> segments;
  if (flags.segments) {
    require_flat_numbers(input.dtype(), header.shape.size(), options.axis);
    segments = in_context("--segments", [&] { return offsets_for(*flags.segments, header.size); });
    if (flags.segments->offsets) inputs.push_back({flags.segments->name, "the segments"});
  }
  const AnswerFolder answer(folder, options, like, {flags.offsets, flags.segments.has_value()},
                            flags.force, std::move(inputs));

  if (const auto support = backend.available(); !support) {
    throw EnvironmentError(fmt::format("{} is unavailable: {}", backend.name, support.reason));
  }
  require_room(path, input, options);

  const FileAnswer result(input, {options, backend, policy, flags.offsets,
                                  like != nullptr && like->shaped_inverse, segments});
  if (policy) inform(fmt::format("The policy chose {}.", result.backend_name()));
  make_folder(folder);
  std::vector<StagedFile> staged;
  for (const AnswerFile& file : answer.files()) {
    if (!file.wanted) continue;
    staged.push_back(answer.stage(file, result.array_of(file.output)));
  }

  print_summary(flags, input, options, result.groups());
  for (StagedFile& file : staged) file.publish();
  for (const AnswerFile& file : answer.files()) {
    if (file.wanted) fmt::print("wrote {}\n", printable(file.path.string()));
  }
  for (const fs::path& path : answer.stale_files()) {
    warn(path.string() + " is from before, and was left as it is");
  }
  return exit_ok;
}

/// A plugin's failure is a finding, as it is in the commands that measure one.
int run_unique(const UniqueFlags& flags, const Invocation& invocation) {
  try {
    return write_answer(flags, invocation);
  } catch (const CellFailure& failure) {
    complain(fmt::format("--plugin: {}", failure.what()));
    return exit_finding;
  }
}

}  // namespace

Command unique_command() {
  return make_command(
      "unique", "Find the unique elements of a file",
      "Writes values.npy, and a .npy file for each output that --outputs asks for.\n"
      "With --like it writes them under that framework's names too. --segments adds\n"
      "group_offsets.npy, and --size or --padded adds group_count.npy.\n"
      "Example: uniqbench unique keys.npy --out result --order first --outputs inverse,counts",
      run_unique);
}

}  // namespace uniqbench
