// The data of a history's HTML page. page/history.js draws it.
#include <algorithm>
#include <cmath>

#include "model/json.hpp"
#include "report/history_formats.hpp"
#include "report/page/assets.hpp"
#include "report/page_frame.hpp"
#include "report/pages.hpp"

namespace uniqbench {
namespace {

Json page_cell_history(const CellHistory& cell, const MachineHistory& machine) {
  const std::vector<std::string> events = events_of(cell, machine);
  Json changes = Json::array();
  for (const TrendChange& change : cell.changes) {
    changes.push_back({{"before", change.before},
                       {"after", change.after},
                       {"from", std::exp(change.from)},
                       {"to", std::exp(change.to)},
                       {"text", events[changes.size()]}});
  }
  return {{"id", cell.id},
          {"ns", times_by_run(cell, machine)},
          {"latest", cell.failure ? Json() : Json(std::exp(cell.log_ns.back()))},
          {"changes", changes},
          {"events", events}};
}

Json page_machine(const MachineHistory& machine) {
  const auto run_json = [](const RunDigest& run) {
    return Json{{"name", with_commit(run.folder, run.manifest.commit())},
                {"started", run.started},
                {"commit", short_commit(run.manifest.commit())}};
  };
  return {{"name", machine_title(machine)},
          {"runs", array_of(machine.runs, run_json)},
          {"cells",
           array_of(sorted_cells(machine, /*eventful_first=*/true),
                    [&](const CellHistory* cell) { return page_cell_history(*cell, machine); })}};
}

}  // namespace

std::string history_page(const History& history, const std::string& command) {
  const MachineHistory& latest = history.latest_machine();
  Page page{"uniqbench: history",
            {machine_summary(latest, history.threshold), "On " + machine_title(latest) + "."}};
  Json machines = Json::array();
  for (const MachineHistory& machine : history.machines) {
    const std::string where = "On " + machine_title(machine) + ": ";
    if (&machine != &latest) {
      page.answer.push_back(where + machine_summary(machine, history.threshold));
    }
    machines.insert(&machine == &latest ? machines.begin() : machines.end(), page_machine(machine));
    page.facts.emplace_back("Machine", machine_title(machine));
    for (const CellHistory& cell : machine.cells) {
      if (!cell.failure) continue;
      page.failures.push_back({(history.machines.size() > 1 ? where : "") + cell.id + ": " +
                               events_of(cell, machine).back()});
    }
  }
  page.command = command;
  return page.html(assets::history_script,
                   {{"threshold", history.threshold}, {"machines", machines}});
}

}  // namespace uniqbench
