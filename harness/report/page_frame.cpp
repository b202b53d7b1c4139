#include "report/page_frame.hpp"

#include <fmt/format.h>

#include "model/json.hpp"
#include "report/escapes.hpp"
#include "report/page/assets.hpp"

namespace uniqbench {
namespace {

/// JSON that is safe inside a script element. Only a `<` can end the element, so each one is
/// escaped.
std::string script_json(const Json& data) {
  std::string text;
  for (const char c : json_line(data)) {
    if (c == '<') {
      text += "\\u003c";
    } else {
      text += c;
    }
  }
  return text;
}

}  // namespace

std::string Page::html(const char* script, Json data) const {
  data["reasons"] = Texts(answer.begin() + 1, answer.end());
  data["failures"] = array_of(failures, [](const Failure& failure) {
    return Json{{"text", failure.text}, {"command", failure.command}};
  });
  data["lists"] = Json::array();
  for (const auto& [heading, texts] : lists) {
    if (!texts.empty()) data["lists"].push_back({{"title", heading}, {"texts", texts}});
  }
  data["facts"] = Json::array();
  for (const auto& [name, value] : facts) {
    if (!value.empty()) data["facts"].push_back(Json::array({name, value}));
  }
  data["command"] = command;
  return fmt::format(fmt::runtime(assets::frame), fmt::arg("title", xml_text(title)),
                     fmt::arg("answer", xml_text(answer.front())), fmt::arg("style", assets::style),
                     fmt::arg("data", script_json(data)),
                     fmt::arg("library", assets::chart_library),
                     fmt::arg("common", assets::common_script),
                     fmt::arg("charts", assets::chart_script), fmt::arg("view", script));
}

}  // namespace uniqbench
