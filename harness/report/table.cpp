#include "report/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "analysis/ranking.hpp"
#include "report/labels.hpp"

namespace uniqbench {
namespace {

// The columns "vs map" and "vs pt" give the speed against these two backends.
constexpr std::string_view host_baseline = "std_unordered_map";
constexpr std::string_view device_baseline = "torch_cuda";
constexpr std::size_t workload_width = 39;
constexpr std::size_t backend_width = 21;

bool on_device(const Ranking& ranking) {
  return ranking.cells.front()->settings.residency == uniq::Memory::device;
}

/// The floor on the host, and the share of the GPU's bandwidth on the device.
std::string limit_text(const Cell& cell) {
  if (cell.settings.residency == uniq::Memory::device) {
    return cell.bandwidth_share ? fmt::format("{:.1f}%", 100 * *cell.bandwidth_share) : "-";
  }
  return cell.floor_ns ? figure(*cell.floor_ns / cell.workload.keys_per_call()) : "-";
}

std::string times(double ratio) { return ratio < 1e5 ? figure(ratio) + "x" : ">1e5x"; }

std::size_t width_of(uniq::Order order) {
  return std::max<std::size_t>(8, name_of(order).size() + 2);
}

/// Groups items by a text, in order of first appearance.
template <class T>
class Grouped {
 public:
  std::vector<T>& operator[](const std::string& key) {
    const auto [entry, added] = index_of_.try_emplace(key, groups.size());
    if (added) groups.emplace_back(key, std::vector<T>{});
    return groups[entry->second].second;
  }

  std::vector<std::pair<std::string, std::vector<T>>> groups;

 private:
  std::map<std::string, std::size_t> index_of_;
};

class Table {
 public:
  Table(const std::vector<Cell>& cells, const TableOptions& options)
      : cells_(cells),
        rankings_(rankings_of(cells)),
        all_backends_(options.all_backends),
        paint_(options.palette) {}

  std::string render() {
    add_winners();
    add_scores();
    add_skipped();
    add_failures();
    return std::move(text_);
  }

 private:
  void add_heading(std::string_view heading) { text_ += "\n" + paint_(Style::bold, wrap(heading)); }

  void add_winners() {
    Grouped<const Ranking*> by_settings;
    for (const Ranking& ranking : rankings_) {
      if (!ranking.ranked.empty()) {
        by_settings[label_of(ranking.cells.front()->settings)].push_back(&ranking);
      }
    }
    for (const auto& [settings, rankings] : by_settings.groups) {
      add_heading(settings);
      const bool device = on_device(*rankings.front());
      text_ += paint_(
          Style::faint,
          fmt::format("  {:<{}}{:<{}}{:>7}{:>7}{:>7}{:>7}{:>10}\n", "workload", workload_width,
                      all_backends_ ? "backend" : "winner", backend_width, "ns/key", "spread",
                      device ? "peak" : "floor", device ? "vs pt" : "vs map", "memory"));
      for (const Ranking* ranking : rankings) add_scenario(*ranking);
    }
    if (!by_settings.groups.empty()) add_legend();
  }

  void add_legend() {
    const auto measured_on = [&](bool device) {
      return std::ranges::any_of(rankings_, [&](const Ranking& ranking) {
        return !ranking.ranked.empty() && on_device(ranking) == device;
      });
    };
    std::string legend = "= marks a tie.";
    if (measured_on(false)) {
      legend += fmt::format(
          " floor: ns/key only to read the input and write the outputs, on all the threads "
          "allowed. vs map: speed against {}.",
          host_baseline);
    }
    if (measured_on(true)) {
      legend += fmt::format(
          " peak: the input and outputs as a share of the card's bandwidth. vs pt: speed against "
          "{}.",
          device_baseline);
    }
    legend += " memory: the peak above the input, on the device if a call uses it.";
    if (std::ranges::any_of(cells_, [](const Cell& cell) {
          return cell.outcome.status == Status::ok && !cell.outcome.memory.headline();
        })) {
      legend += " It is left out where a backend's own allocator hides it.";
    }
    if (std::ranges::any_of(cells_, [](const Cell& cell) { return cell.workload.columns > 0; })) {
      legend += " On rows, all C++ backends share the step that turns them into integers.";
    }
    if (std::ranges::any_of(cells_, [](const Cell& cell) {
          return cell.settings.options.order == uniq::Order::consecutive;
        })) {
      legend += " In consecutive order, all C++ backends of one device run the same code.";
    }
    text_ += "\n" + paint_(Style::faint, wrap(legend));
  }

  void add_scenario(const Ranking& ranking) {
    std::string label = label_of(ranking.cells.front()->workload);
    if (label.size() >= workload_width) text_ += wrap(std::exchange(label, ""), 2, 2);
    const bool tie = std::ranges::count_if(ranking.ranked, &RankedCell::wins) > 1;
    const RankedCell* base = ranking.find(on_device(ranking) ? device_baseline : host_baseline);
    for (const RankedCell& entry : ranking.ranked) {
      if (!entry.wins && !all_backends_) continue;
      const Cell& cell = *entry.cell;
      const auto keys = cell.workload.keys_per_call();
      const std::string name = fmt::format(
          "{:<{}}", (entry.wins && tie ? "= " : "") + printable(cell.backend), backend_width);
      text_ += fmt::format("  {:<{}}{}{:>7}{:>7}{:>7}{:>7}{:>10}\n", std::exchange(label, ""),
                           workload_width, entry.wins ? paint_(Style::good, name) : name,
                           figure(entry.median_ns / keys),
                           fmt::format("±{:.0f}%", 100 * entry.spread()), limit_text(cell),
                           base != nullptr ? times(base->median_ns / entry.median_ns) : "-",
                           label_of(cell.outcome.memory));
      if (cell.outcome.calls) {
        text_ += paint_(Style::faint, wrap(label_of(*cell.outcome.calls), workload_width + 4));
      }
    }
  }

  void add_scores() {
    const auto scores = scores_of(rankings_);
    std::set<uniq::Order> orders;
    std::size_t measured = 0;
    for (const Ranking& ranking : rankings_) {
      if (ranking.ranked.empty()) continue;
      ++measured;
      orders.insert(ranking.cells.front()->settings.options.order);
    }
    if (measured == 0) return;
    if (orders.size() == 1) orders.clear();

    add_heading("Overall: time against the fastest in each workload, as geometric means");
    std::string header = fmt::format("  {:<4}{:<{}}{:>8}", "", "backend", backend_width, "all");
    for (const uniq::Order order : orders) {
      header += fmt::format("{:>{}}", name_of(order), width_of(order));
    }
    text_ += paint_(Style::faint,
                    fmt::format("{}{:>8}{:>6}  {}\n", header, "worst", "wins", "workloads"));
    for (const BackendScore& score : scores) {
      const bool tie = std::ranges::count(scores, score.place, &BackendScore::place) > 1;
      const auto ratio = [&](std::optional<double> value, std::size_t width = 8) {
        return fmt::format("{:>{}}", value && score.finished > 0 ? times(*value) : "-", width);
      };
      text_ +=
          fmt::format("  {:<4}{:<{}}{}",
                      score.place == 0 ? "-" : fmt::format("{}{}", score.place, tie ? "=" : ""),
                      printable(score.backend), backend_width, ratio(score.mean));
      for (const uniq::Order order : orders) {
        text_ += ratio(score.mean_by_order.at(static_cast<std::size_t>(order)), width_of(order));
      }
      text_ += fmt::format(
          "{}{:>6}  {} of {}{}\n", ratio(score.worst), score.wins, score.finished, measured,
          score.findings > 0 ? paint_(Style::bad, fmt::format(", {} failed", score.findings)) : "");
    }
  }

  /// Lists each reason once. It names the workloads if no backend could run them, and otherwise the
  /// backends that could not run.
  void add_skipped() {
    std::set<std::string> ran;
    std::set<std::string> loaded;
    for (const Cell& cell : cells_) {
      if (!is_skip(cell.outcome.status)) ran.insert(cell.backend);
      if (cell.workload.inputs > 0) loaded.insert(cell.workload.id);
    }
    Grouped<std::string> by_reason;
    std::set<std::pair<std::string, std::string>> named;
    for (const Cell& cell : cells_) {
      if (!is_skip(cell.outcome.status)) continue;
      const bool never_loaded = !loaded.contains(cell.workload.id);
      const bool workload_at_fault = never_loaded && (cell.outcome.status == Status::unsupported ||
                                                      ran.contains(cell.backend));
      const std::string& name = workload_at_fault ? cell.workload.id : cell.backend;
      if (named.emplace(cell.outcome.reason, name).second) {
        by_reason[cell.outcome.reason].push_back(name);
      }
    }
    if (!by_reason.groups.empty()) add_heading("Skipped");
    for (const auto& [reason, subjects] : by_reason.groups) {
      text_ += wrap(fmt::format("{}: {}", fmt::join(subjects, ", "), reason), 2, 4);
    }
  }

  void add_failures() {
    bool any = false;
    for (const Cell& cell : cells_) {
      if (!is_finding(cell.outcome.status)) continue;
      if (!std::exchange(any, true)) add_heading("Failed");
      text_ += paint_(Style::bad, wrap(fmt::format("{}: {} on {}; {}", name_of(cell.outcome.status),
                                                   cell.backend, label_of(cell.workload),
                                                   label_of(cell.settings)),
                                       2, 4));
      text_ += wrap(cell.outcome.reason, 4, 4);
      text_ += fmt::format("    repeat: {}\n", printable(cell.repeat));
    }
  }

  const std::vector<Cell>& cells_;
  std::vector<Ranking> rankings_;
  bool all_backends_;
  Palette paint_;
  std::string text_;
};

}  // namespace

std::string render_table(const std::vector<Cell>& cells, const TableOptions& options) {
  return Table(cells, options).render();
}

}  // namespace uniqbench
