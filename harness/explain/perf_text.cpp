#include "explain/perf_text.hpp"

#include <algorithm>
#include <sstream>

#include "os/files.hpp"
#include "text/text.hpp"

namespace uniqbench {
namespace {

/// One line of a stack, as in "  11b4 probe (/lib/kernel.so)" or "  11b4 hash (inlined)".
struct Line {
  std::string address;
  std::string symbol;
  std::string file;  ///< Its name without the folder. Empty if perf printed "inlined".
};

Line read_line(const std::string& text) {
  Line line;
  std::istringstream stream(text);
  std::getline(stream >> line.address >> std::ws, line.symbol);
  // Both a symbol and a path may hold " (", but only a path then goes on with / or [.
  std::size_t end = std::min(line.symbol.find(" (/"), line.symbol.rfind(" (["));
  if (end == std::string::npos) {
    end = line.symbol.rfind(" (");
  } else {
    line.file = fs::path(line.symbol.substr(end + 2, line.symbol.size() - end - 3)).filename();
  }
  line.symbol = line.symbol.substr(0, end);
  return line;
}

bool is_in_kernel(const Line& line) {
  return line.address.size() == 16 && line.address.starts_with("ffff") && line.file != "[unknown]";
}

bool is_system(const Line& line) {
  constexpr std::array files{"libc.so",     "libm.so",  "libstdc++.so",
                             "libgcc_s.so", "ld-linux", "[vdso]"};
  // perf gives no file for a function that has another name in its debugging information.
  if (line.file.empty()) return line.symbol.starts_with("__");
  return std::ranges::any_of(files, [&](const char* file) { return line.file.starts_with(file); });
}

std::string function_of(const Line& line, const std::vector<std::string>& own_files) {
  if (line.symbol == "[unknown]") {
    const bool is_own = std::ranges::count(own_files, line.file) > 0;
    return std::string(unnamed_code) + (is_own ? "the plugin" : line.file);
  }
  // The compiler's copies of a function, such as "probe.constprop.0", differ from build to build.
  std::size_t end = std::string::npos;
  for (const char* suffix : {" [clone ", ".constprop", ".isra", ".part", ".cold", ".llvm.", "@"}) {
    end = std::min(end, line.symbol.find(suffix));
  }
  return line.symbol.substr(0, end);
}

/// All of a stack's frames in the kernel count as one, which is named for the way into the kernel.
Frame kernel_frame(const std::vector<Line>& lines) {
  for (const Line& line : lines) {
    if (!is_in_kernel(line)) break;
    if (line.symbol.ends_with("page_fault")) return {"the kernel, for page faults", false, true};
    if (const std::size_t at = line.symbol.find("64_sys_");
        at != std::string::npos && line.symbol.starts_with("__")) {
      return {"the kernel, for " + line.symbol.substr(line.symbol.find("sys_", at) + 4), false,
              true};
    }
  }
  return {"the kernel", false, true};
}

/// Removes the frames that lead from the timing loop to the backend.
void drop_harness(Stack& stack) {
  const auto is_harness = [](const Frame& frame) {
    return frame.function.find("uniqbench::") != std::string::npos ||
           frame.function == std::string(unnamed_code) + "uniqbench";
  };
  // A plugin is called through the library, and then through the harness again.
  const auto adapter = std::ranges::find_if(stack, [](const Frame& frame) {
    return frame.function.starts_with("uniqbench::load_plugin");
  });
  const auto first =
      std::find_if_not(adapter == stack.end() ? stack.begin() : adapter, stack.end(), is_harness);
  if (first != stack.end() && !first->system && !first->inlined) stack.erase(stack.begin(), first);
}

/// `lines` start with the function that was running.
Stack stack_of(const std::vector<Line>& lines, const std::vector<std::string>& own_files) {
  Stack stack;
  if (!lines.empty() && is_in_kernel(lines[0])) stack.push_back(kernel_frame(lines));
  for (auto line = lines.begin(); line != lines.end(); ++line) {
    if (is_in_kernel(*line)) continue;
    if (!stack.empty() && (line->file.starts_with("libbenchmark") || line->file == "[unknown]")) {
      break;
    }
    // The lines of inlined functions share their address with the function that holds them.
    const auto holder = std::find_if(line, lines.end() - 1, [&](const Line& own) {
      return !own.file.empty() || (&own + 1)->address != own.address;
    });
    if (is_system(*holder)) line = holder;
    Frame frame{function_of(*line, own_files), line != holder, is_system(*holder)};
    if (stack.empty() || stack.back() != frame) stack.push_back(std::move(frame));
  }
  std::ranges::reverse(stack);
  drop_harness(stack);
  return stack;
}

}  // namespace

std::vector<Sample> read_samples(const std::string& text,
                                 const std::vector<std::string>& own_files) {
  std::vector<Sample> samples;
  std::istringstream stream(text);
  for (std::string head; std::getline(stream, head);) {
    Sample sample{.user_only = head.find("cpu-clock:u") != std::string::npos};
    if (!(std::istringstream(head) >> sample.process)) continue;
    std::vector<Line> lines;
    for (std::string line; std::getline(stream, line) && !line.empty();) {
      lines.push_back(read_line(line));
    }
    sample.stack = stack_of(lines, own_files);
    if (sample.stack.empty()) sample.stack = {{"code that perf could not unwind"}};
    samples.push_back(std::move(sample));
  }
  return samples;
}

// A line has the count, its unit, the event, and the time for which it was counted. A CPU with two
// kinds of core has a line for each, and perf scales each count up to the whole time.
std::optional<double> read_count(const std::string& text, std::string_view event) {
  double weighted = 0;
  double weights = 0;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    std::array<std::string, 4> fields;
    std::istringstream parts(line);
    for (std::string& field : fields) std::getline(parts, field, ';');
    const auto count = parse_number(fields[0]);
    const auto weight = parse_number(fields[3]);
    if (!count || !weight || fields[2].find(event) == std::string::npos) continue;
    weighted += *count * *weight;
    weights += *weight;
  }
  return weights > 0 ? std::optional(weighted / weights) : std::nullopt;
}

}  // namespace uniqbench
