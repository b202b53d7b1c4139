#include "uniq/unique.hpp"

#include <fmt/format.h>

#include <array>

#include "cli/command.hpp"
#include "common/request.hpp"
#include "config/plan.hpp"
#include "report/terminal.hpp"
#include "workload/npy.hpp"

namespace uniqbench {
namespace {

using uniq::Output;

uniq::Options read_options(const Arguments& arguments) {
  uniq::Options options{arguments.named<uniq::Order>("--order"),
                        arguments.named<uniq::NanRule>("--nan"),
                        arguments.named<uniq::IndexType>("--index-type")};
  arguments.parsed("--outputs", [&](const std::string& list) {
    for (const std::string& name : split(list, ',')) {
      if (!name.empty()) set_wanted(options, parse_name<Output>(name), true);
    }
  });
  if (arguments.text("--threads") != "all") {
    options.threads = static_cast<unsigned>(arguments.count("--threads", 1, max_threads));
  }
  return options;
}

const uniq::Backend& read_backend(const Arguments& arguments) {
  const std::string& name = arguments.text("--backend");
  std::vector<std::string> known;
  for (const uniq::Backend& backend : arguments.backends) {
    if (backend.name == name) return backend;
    known.emplace_back(backend.name);
  }
  throw InputError(fmt::format("--backend: '{}' is not known; {}", name, suggest(name, known)));
}

int run_unique(const Arguments& arguments) {
  const uniq::Options options = read_options(arguments);
  const uniq::Backend& backend = read_backend(arguments);
  const fs::path path = arguments.text("FILE");
  const fs::path folder = arguments.text("--out");
  const auto file_of = [&](Output output) { return folder / (name_of(output) + ".npy"); };
  NpyFile file(path);
  for (const Output output : all_values<Output>()) {
    if (wants(options, output) && fs::exists(file_of(output)) &&
        fs::equivalent(file_of(output), path)) {
      throw InputError(fmt::format("--out: {} would replace the input; choose another folder",
                                   file_of(output).string()));
    }
  }

  if (const auto support = backend.available(); !support) {
    throw EnvironmentError(fmt::format("{} is unavailable: {}", backend.name, support.reason));
  }
  make_folder(folder);

  const Inputs keys = file.read();
  const uniq::UntypedResult result =
      uniq::unique({keys.bytes.data(), keys.size, keys.dtype}, options, backend);
  fmt::print("{}, {} distinct\n", counted(keys.size, name_of(keys.dtype) + " key"),
             with_commas(result.group_count));

  const auto index_dtype =
      options.index_type == uniq::IndexType::int32 ? uniq::DType::int32 : uniq::DType::int64;
  const std::array arrays{&result.values, &result.inverse, &result.counts, &result.first_index};
  for (const Output output : all_values<Output>()) {
    if (!wants(options, output)) {
      if (fs::exists(file_of(output))) {
        warn(file_of(output).string() + " is from before, and was left as it is");
      }
      continue;
    }
    const uniq::Allocation& array = *arrays.at(static_cast<std::size_t>(output));
    const bool values = output == Output::values;
    write_npy(file_of(output), {values ? keys.dtype : index_dtype, {array.data(), array.bytes()}},
              values ? file.header().byte_order : std::endian::native);
    fmt::print("wrote {}\n", printable(file_of(output).string()));
  }
  return exit_ok;
}

}  // namespace

Command unique_command() {
  using enum Parameter::Use;
  const uniq::Options plain;
  return {"unique",
          "Find the unique elements of a .npy file",
          "Writes values.npy and, as asked, inverse.npy, counts.npy and first_index.npy.\n"
          "Example: uniqbench unique keys.npy --out result --order first --outputs inverse,counts",
          {{"FILE", "PATH", "A .npy file. It is flattened in C order", "", required},
           {"--out", "DIR", "The folder to write to, created if missing", "", required},
           {"--backend", "B", "See `uniqbench list`", std::string(uniq::default_backend().name)},
           {"--order", "O", joined(all_names<uniq::Order>()), name_of(plain.order)},
           {"--nan", "P", joined(all_names<uniq::NanRule>()), name_of(plain.nan)},
           {"--outputs", "LIST", "Any of inverse,counts,first_index", "values"},
           {"--index-type", "T", joined(all_names<uniq::IndexType>()), name_of(plain.index_type)},
           {"--threads", "N", "The most threads to use", "all"}},
          run_unique};
}

}  // namespace uniqbench
