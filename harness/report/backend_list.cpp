#include "report/backend_list.hpp"

#include "model/json.hpp"

namespace uniqbench {

std::string backend_list_json(const std::vector<BackendDescription>& backends) {
  return json_text(array_of(backends, [](const BackendDescription& backend) {
    return Json{{"name", backend.name},
                {"description", backend.description},
                {"device", name_of(backend.device)},
                {"available", backend.unavailable.empty()},
                {"reason", backend.unavailable},
                {"origin", backend.origin ? Json(name_of(*backend.origin)) : Json()}};
  }));
}

}  // namespace uniqbench
