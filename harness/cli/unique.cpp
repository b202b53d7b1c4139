#include "uniq/unique.hpp"

#include <fmt/format.h>

#include <array>
#include <system_error>

#include "cli/command.hpp"
#include "cli/flags/key_flags.hpp"
#include "cli/flags/request_flags.hpp"
#include "common/drafts.hpp"
#include "common/items.hpp"
#include "common/request.hpp"
#include "common/system.hpp"
#include "report/terminal.hpp"
#include "uniq/policy.hpp"
#include "workload/files/key_reader.hpp"
#include "workload/spec.hpp"

namespace uniqbench {
namespace {

using uniq::Output;

constexpr std::string_view group_count_name = "group_count";

const uniq::Backend& read_backend(const Arguments& arguments) {
  if (!arguments.has("--backend")) return uniq::default_backend();
  const std::string& name = arguments.text("--backend");
  std::vector<std::string> known;
  for (const uniq::Backend& backend : arguments.backends) {
    if (backend.name == name) return backend;
    known.emplace_back(backend.name);
  }
  throw InputError(fmt::format("--backend: '{}' is not known; {}", name, suggest(name, known)));
}

std::optional<uniq::Policy> read_policy(const Arguments& arguments) {
  if (!arguments.has("--policy")) return std::nullopt;
  if (arguments.has("--backend")) throw InputError("give --policy or --backend, and not both");
  return arguments.parsed("--policy", [](const std::string& path) {
    try {
      return uniq::Policy::load(path);
    } catch (const std::invalid_argument& error) {
      throw InputError(error.what());
    } catch (const std::system_error& error) {
      throw InputError(error.what());
    }
  });
}

struct OutputFile {
  fs::path path;
  std::optional<Output> output;  ///< Nothing for the number of groups.
  bool wanted;
};

/// Under our names, which scripts depend on, and then under the framework's.
std::vector<OutputFile> output_files(const fs::path& folder, const uniq::Options& options,
                                     const uniq::Preset* like) {
  std::vector<OutputFile> files;
  const auto add = [&](std::string_view name, std::optional<Output> output) {
    const fs::path path = folder / fmt::format("{}.npy", name);
    if (std::ranges::count(files, path, &OutputFile::path) > 0) return;
    files.push_back({path, output, output ? wants(options, *output) : options.padded});
  };
  for (const Output output : all_values<Output>()) {
    if (output != Output::offsets) add(name_of(output), output);
  }
  add(group_count_name, std::nullopt);
  if (like != nullptr) {
    for (const uniq::Preset::Named& named : like->outputs) add(named.name, named.output);
  }
  return files;
}

/// Text of one width sorts as rows of its characters do.
uniq::UntypedResult find_unique(const NpyHeader& header, std::span<const std::byte> data,
                                uniq::Options options, const uniq::Backend& backend,
                                const std::optional<uniq::Policy>& policy) {
  Shape shape = options.axis ? header.shape : Shape{header.size};
  if (header.type.characters > 0) {
    shape.push_back(header.type.characters);
    options.axis = options.axis.value_or(0);
  }
  const uniq::InputView input{data.data(), product(shape), header.type.dtype, uniq::Memory::host,
                              shape};
  const uniq::Backend& chosen = policy ? policy->choose(input, options) : backend;
  if (policy) inform(fmt::format("The policy chose {}.", chosen.name));
  return uniq::unique(input, options, chosen);
}

std::size_t item_count(const NpyHeader& header, const uniq::Options& options) {
  return options.axis ? header.shape[*options.axis] : header.size;
}

Draft draft_output(const OutputFile& file, const uniq::UntypedResult& result,
                   const NpyHeader& header, const uniq::Options& options, bool shaped_inverse) {
  const bool narrow = options.index_type == uniq::IndexType::int32;
  const NpyType index{narrow ? uniq::DType::int32 : uniq::DType::int64};
  if (!file.output) {
    const auto count = std::as_bytes(std::span(&result.group_count, 1));
    return draft_npy(file.path, index, Shape{1}, count.first(index.bytes()));
  }
  const std::array arrays{&result.values, &result.inverse, &result.counts, &result.first_index};
  const uniq::Allocation& array = *arrays.at(index_of(*file.output));
  const std::span<const std::byte> data(array.data(), array.bytes());
  if (file.output == Output::values) {
    const std::size_t length = options.padded ? item_count(header, options) : result.group_count;
    return draft_npy(file.path, header.type, shape_with(header.shape, options.axis, length), data);
  }
  const bool shaped = file.output == Output::inverse && shaped_inverse && !options.axis;
  return draft_npy(file.path, index, shaped ? header.shape : Shape{data.size() / index.bytes()},
                   data);
}

/// From the header alone. The groups and the scratch memory come on top, and are not known yet.
void require_room(const fs::path& path, const NpyHeader& header, const uniq::Options& options) {
  const std::size_t items = item_count(header, options);
  if (const auto reason = why_beyond_indices(items, options)) throw InputError(*reason);
  const std::size_t input = header.size * header.type.bytes();
  const std::size_t indices =
      std::min<std::size_t>(items, max_size) * uniq::size_of(options.index_type);
  std::size_t bytes = input + (options.inverse ? indices : 0);
  if (options.padded) {
    bytes += input + (options.counts ? indices : 0) + (options.first_index ? indices : 0);
  }
  require_memory(path.string() + ", with its outputs,", bytes);
}

int run_unique(const Arguments& arguments) {
  const uniq::Preset* like = read_like(arguments);
  const uniq::Backend& backend = read_backend(arguments);
  const std::optional<uniq::Policy> policy = read_policy(arguments);
  const fs::path path = arguments.text("FILE");
  KeyReader input(path, read_key_format(arguments));
  if (!input.reading().empty()) inform(input.reading());
  const NpyHeader& header = input.header();
  const uniq::Options options = read_options(arguments, {}, header.type.dtype, header.shape.size());
  const fs::path folder = arguments.text("--out");
  const auto files = output_files(folder, options, like);
  for (const OutputFile& file : files) {
    if (std::error_code absent; file.wanted && fs::equivalent(file.path, path, absent)) {
      throw InputError(fmt::format("--out: {} would replace the input; choose another folder",
                                   file.path.string()));
    }
  }

  if (const auto support = backend.available(); !support) {
    throw EnvironmentError(fmt::format("{} is unavailable: {}", backend.name, support.reason));
  }
  require_room(path, header, options);
  make_folder(folder);

  const uniq::UntypedResult result =
      find_unique(header, input.read_data(), options, backend, policy);
  const std::string dtype = name_of(input.dtype());
  const bool rows = options.axis && header.shape.size() > 1;
  fmt::print("{}, {}\n", counted(item_count(header, options), dtype + (rows ? " row" : " key")),
             options.order == uniq::Order::consecutive
                 ? counted(result.group_count, "run")
                 : with_commas(result.group_count) + " distinct");

  std::vector<Draft> drafts;
  for (const OutputFile& file : files) {
    if (!file.wanted) continue;
    drafts.push_back(
        draft_output(file, result, header, options, like != nullptr && like->shaped_inverse));
  }
  for (Draft& draft : drafts) draft.publish();
  for (const OutputFile& file : files) {
    if (file.wanted) {
      fmt::print("wrote {}\n", printable(file.path.string()));
    } else if (fs::exists(file.path)) {
      warn(file.path.string() + " is from before, and was left as it is");
    }
  }
  return exit_ok;
}

}  // namespace

Command unique_command() {
  using enum Parameter::Use;
  return {"unique", "Find the unique elements of a file",
          "Writes values.npy and, as asked, inverse.npy, counts.npy and first_index.npy.\n"
          "With --like it writes them under that framework's names too, and with --padded\n"
          "group_count.npy.\n"
          "Example: uniqbench unique keys.npy --out result --order first --outputs inverse,counts",
          with_key_parameters(with_request_parameters(
              {{"FILE", "PATH", key_file_help, "", required},
               {"--out", "DIR", "The folder to write to, created if missing", "", required},
               {"--backend", "B", "See `uniqbench list` (default: auto)"},
               {"--policy", "FILE", "A rule from `recommend`, which then chooses the backend"}},
              "values only")),
          run_unique};
}

}  // namespace uniqbench
