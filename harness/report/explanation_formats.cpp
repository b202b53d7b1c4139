#include "report/explanation_formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "model/json.hpp"
#include "report/escapes.hpp"
#include "report/labels.hpp"
#include "report/terminal.hpp"

namespace uniqbench {
namespace {

constexpr std::size_t max_name_bytes = 160;
/// A stack with less than this share of either side's time is drawn as part of its caller.
constexpr double least_drawn_share = 0.002;

/// One line of the table that every format shows.
struct Row {
  std::string before;
  std::string after;
  std::string change;
  std::string subject;
};

std::string subject_of(const FunctionChange& function) {
  std::string text = short_function_name(function.name);
  if (!function.inlined_in.empty()) {
    text += ", inlined in " + short_function_name(function.inlined_in);
  }
  if (!function.calling.empty()) text += ", calling " + short_function_name(function.calling);
  return text;
}

template <class Show>
Row row_of(std::string subject, const BeforeAndAfter& values, const Show& show) {
  const auto text = [&](double value) { return value == 0 ? "0" : show(value); };
  const double change = values[1] - values[0];
  const char* sign = change < 0 ? "-" : "+";
  return {text(values[0]), text(values[1]),
          text(values[0]) == text(values[1]) ? "" : sign + text(std::abs(change)),
          std::move(subject)};
}

std::string count_text(double count) {
  if (count >= 1000) return with_commas(std::llround(count));
  return count < 0.005 ? "0" : fmt::format("{:.{}f}", count, count < 10 ? 2 : 0);
}

std::vector<Row> rows_of(const ComparedCell& cell, const Explanation& explanation) {
  std::vector<Row> rows;
  rows.reserve(explanation.functions.size() + explanation.counters.size() + 1);
  for (const FunctionChange& function : explanation.functions) {
    rows.push_back(row_of(subject_of(function), function.ns, time_text));
  }
  for (const CounterChange& counter : explanation.counters) {
    rows.push_back(row_of(counter.name, counter.per_call, count_text));
  }
  const Outcome& before = cell.baseline.outcome;
  const Outcome& after = cell.candidate.outcome;
  if (before.memory.scratch_bytes != after.memory.scratch_bytes) {
    rows.push_back(row_of("scratch memory",
                          {static_cast<double>(before.memory.scratch_bytes),
                           static_cast<double>(after.memory.scratch_bytes)},
                          [](double bytes) { return bytes_text(std::llround(bytes)); }));
  }
  return rows;
}

std::vector<std::string> remarks_of(const ComparedCell& cell, const Explanation& explanation) {
  std::vector<std::string> remarks;
  const auto route = [](const Cell& side) {
    return side.outcome.route.empty() ? "none" : side.outcome.route;
  };
  if (route(cell.baseline) != route(cell.candidate)) {
    remarks.push_back(fmt::format("The route changed from {} to {}.", route(cell.baseline),
                                  route(cell.candidate)));
  }
  if (explanation.functions.empty() && !explanation.stacks_ns.empty()) {
    remarks.emplace_back("No function's CPU time changed by more than chance could explain.");
  }
  remarks.insert(remarks.end(), explanation.missing.begin(), explanation.missing.end());
  return remarks;
}

struct FlameNode {
  BeforeAndAfter ns{};
  std::map<std::string, FlameNode> callees{};
};

Json flame_json(const std::string& name, const FlameNode& node, const BeforeAndAfter& total) {
  Json callees = Json::array();
  for (const auto& [function, callee] : node.callees) {
    if (callee.ns[0] > least_drawn_share * total[0] ||
        callee.ns[1] > least_drawn_share * total[1]) {
      callees.push_back(flame_json(function, callee, total));
    }
  }
  return {{"name", short_function_name(name)}, {"ns", node.ns}, {"callees", callees}};
}

Json flame_of(const Explanation& explanation) {
  if (explanation.stacks_ns.empty()) return {};
  FlameNode root;
  for (const auto& [stack, ns] : explanation.stacks_ns) {
    FlameNode* node = &root;
    for (std::size_t depth = 0; depth <= stack.size(); ++depth) {
      if (depth > 0) node = &node->callees[stack[depth - 1]];
      node->ns = {node->ns[0] + ns[0], node->ns[1] + ns[1]};
    }
  }
  return flame_json("one call", root, root.ns);
}

const Explanation& explanation_of(const ComparedCell& cell) {
  static const Explanation none;
  return cell.explanation ? *cell.explanation : none;
}

}  // namespace

std::string short_function_name(std::string name) {
  constexpr std::string_view anonymous = "(anonymous namespace)::";
  for (std::size_t at = 0; (at = name.find(anonymous)) != std::string::npos;) {
    name.erase(at, anonymous.size());
  }
  // The arguments at the first level stay, since they often name the function that a wrapper calls.
  std::string kept;
  int depth = 0;
  for (const char letter : name) {
    const bool is_operator = kept.ends_with("operator") || kept.ends_with("operator<");
    if (letter == '>' && depth > 0) --depth;
    if (depth < 2) kept += letter;
    if (letter == '<' && !is_operator) ++depth;
  }
  if (kept.size() <= max_name_bytes) return kept;
  return kept.substr(0, max_name_bytes - 3) + "...";
}

std::string explanation_text(const ComparedCell& cell) {
  std::vector<Row> rows = rows_of(cell, explanation_of(cell));
  if (!rows.empty()) rows.insert(rows.begin(), {"before", "after", "change", "in one call"});
  std::string text;
  for (const auto& [before, after, change, subject] : rows) {
    text +=
        fmt::format("    {:>11} {:>11} {:>11}  {}\n", before, after, change, printable(subject));
  }
  for (const std::string& remark : remarks_of(cell, explanation_of(cell))) {
    text += wrap(remark, 4, 4);
  }
  return text;
}

std::string explanation_markdown(const ComparedCell& cell) {
  std::string text = fmt::format("\n#### Why {} is {}\n", markdown_text(cell.candidate.id()),
                                 name_of(cell.overall()));
  const std::vector<Row> rows = rows_of(cell, explanation_of(cell));
  if (!rows.empty()) text += "\n| In one call | Before | After | Change |\n|---|--:|--:|--:|\n";
  for (const auto& [before, after, change, subject] : rows) {
    text += fmt::format("| {} | {} | {} | {} |\n", markdown_text(subject), before, after, change);
  }
  for (const std::string& remark : remarks_of(cell, explanation_of(cell))) {
    text += fmt::format("\n{}\n", markdown_text(remark));
  }
  return text;
}

Json explanation_page_data(const ComparedCell& cell) {
  const auto row_json = [](const Row& row) {
    return Json::array({printable(row.subject), row.before, row.after, row.change});
  };
  return {{"rows", array_of(rows_of(cell, explanation_of(cell)), row_json)},
          {"remarks", remarks_of(cell, explanation_of(cell))},
          {"flame", flame_of(explanation_of(cell))}};
}

Json explanation_json(const Explanation& explanation) {
  const auto function_json = [](const FunctionChange& function) {
    return Json{{"name", function.name},
                {"inlined_in", null_if_empty(function.inlined_in)},
                {"calling", null_if_empty(function.calling)},
                {"baseline_ns", function.ns[0]},
                {"candidate_ns", function.ns[1]}};
  };
  const auto counter_json = [](const CounterChange& counter) {
    return Json{{"name", counter.name},
                {"baseline", counter.per_call[0]},
                {"candidate", counter.per_call[1]}};
  };
  return {{"functions", array_of(explanation.functions, function_json)},
          {"counters", array_of(explanation.counters, counter_json)},
          {"missing", explanation.missing}};
}

}  // namespace uniqbench
