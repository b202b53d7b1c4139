#include "cli/recording.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/data_folders.hpp"
#include "os/files.hpp"
#include "os/programs.hpp"

namespace uniqbench {
namespace {

void refuse_other_flags(const Invocation& invocation) {
  int inputs = 0;
  for (const std::string& word : invocation.words) {
    const std::string flag = word.substr(0, word.find('='));
    if (flag == "--input" && ++inputs > 1) throw InputError("a recording must be the only --input");
    if (flag.starts_with("--") && flag != "--input" && flag != "--json" && flag != "--format") {
      throw InputError(flag + " does not go with a recording, which has its own options");
    }
  }
}

}  // namespace

bool is_recording(const std::string& path) {
  std::error_code absent;
  const fs::path file = "recording.sqlite";
  return fs::path(path).filename() == file || fs::exists(path / file, absent);
}

int recommend_from_recording(const std::string& folder, bool json, const Invocation& invocation) {
  refuse_other_flags(invocation);
  const std::string python = script_python();
  // With -P, a file such as torch.py in the current folder does not stand in for the library.
  const char* const imports = "import os; os.close(2); import uniqbench";
  if (run_child({python, "-P", "-c", imports}) != 0) {
    throw EnvironmentError(fmt::format(
        "a recording is replayed by the Python package uniqbench, which '{}' cannot import; set {} "
        "to the Python that ran the job",
        python, python_variable));
  }
  const auto code =
      run_child({python, "-P", "-m", "uniqbench._advice", folder, json ? "json" : "text"});
  if (!code) throw EnvironmentError(fmt::format("the replay in '{}' was killed", python));
  return *code;
}

}  // namespace uniqbench
