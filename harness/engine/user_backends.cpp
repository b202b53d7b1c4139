#include "engine/user_backends.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "engine/process_worker.hpp"
#include "text/error_context.hpp"
#include "worker/serve.hpp"

namespace uniqbench {
namespace {

constexpr std::size_t max_name_length = 40;

/// The name starts each cell's id and is matched by patterns, so it may hold no `/` or `*`.
bool is_backend_name(const std::string& name) {
  return !name.empty() && name.size() <= max_name_length &&
         std::ranges::all_of(name,
                             [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; });
}

/// Completes `entry` from what its worker says of its only backend.
void add_described(Capabilities& capabilities, Capabilities::Entry entry,
                   const std::string& given) {
  const auto refusal = [&](std::string_view cause) {
    return InputError(fmt::format("'{}': {}", given, cause));
  };
  try {
    const BackendDescription backend =
        read_own_backend(ask_description(entry.worker, {.seconds = describe_seconds}));
    entry.name = backend.name;
    entry.description = backend.description;
    entry.device = backend.device;
    entry.unavailable = backend.unavailable;
  } catch (const CellFailure& failure) {
    throw refusal(failure.what());
  }
  if (!is_backend_name(entry.name)) {
    throw refusal(fmt::format("its name '{}' must be 1 to {} letters, digits and underscores",
                              entry.name, max_name_length));
  }
  if (std::ranges::count(capabilities.names(), entry.name) > 0 || entry.name == async_name) {
    throw refusal(fmt::format("another backend is already named '{}'", entry.name));
  }
  capabilities.backends.push_back(std::move(entry));
}

void add_python_function(Capabilities& capabilities, const std::string& python,
                         const std::string& function) {
  const std::size_t colon = function.rfind(':');
  if (colon == std::string::npos) {
    throw InputError(fmt::format("'{}' is not allowed; expected FILE.py:FUNCTION", function));
  }
  const fs::path file = function.substr(0, colon);
  const std::string hash = file_hash(file);
  WorkerCommand worker = python_worker(python.empty() ? "python3" : python);
  worker.words.insert(worker.words.end(),
                      {fs::absolute(file).string(), function.substr(colon + 1)});
  add_described(capabilities,
                {.in_python = true, .version = hash, .worker = std::move(worker), .own_file = file},
                function);
}

}  // namespace

void add_plugin(Capabilities& capabilities, WorkerCommand program, const std::string& library) {
  const std::string hash = file_hash(library);
  // Absolute, or dlopen would search the system's folders for a bare name.
  program.words.insert(program.words.end(), {"--plugin", fs::absolute(library).string()});
  add_described(capabilities, {.version = hash, .worker = std::move(program), .own_file = library},
                library);
}

void add_user_backends(Capabilities& capabilities, const UserBackends& backends,
                       const WorkerCommand& program, const std::string& python) {
  for (const std::string& library : backends.plugins) {
    in_context("--plugin", [&] { add_plugin(capabilities, program, library); });
  }
  for (const std::string& function : backends.python_functions) {
    in_context("--python-backend", [&] { add_python_function(capabilities, python, function); });
  }
}

Capabilities ask_capabilities(const UserBackends& backends) {
  Capabilities capabilities = ask_capabilities();
  add_user_backends(capabilities, backends, own_worker(), default_python());
  return capabilities;
}

}  // namespace uniqbench
