#include "worker/plugin.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>
#include <exception>
#include <forward_list>

#include "model/call_settings.hpp"
#include "model/outcome.hpp"
#include "uniq/detail/kernel.hpp"
#include "uniq/detail/threads.hpp"
#include "uniq/errors.hpp"
#include "uniq/plugin.h"

namespace uniqbench {
namespace {

static_assert(UNIQ_FLOAT64 == static_cast<int>(uniq::DType::float64) &&
              UNIQ_ORDER_ANY == static_cast<int>(uniq::Order::any) &&
              UNIQ_NAN_BITWISE == static_cast<int>(uniq::NanRule::bitwise) &&
              UNIQ_FIRST_INDEX == static_cast<int>(uniq::Output::first_index));

/// Global, because a backend's functions are plain pointers that cannot carry state.
const uniq_plugin* loaded_plugin = nullptr;

uniq_request plugin_request(uniq::DType dtype, std::size_t size, const uniq::Options& options) {
  return {size,
          static_cast<std::int32_t>(dtype),
          static_cast<std::int32_t>(options.order),
          static_cast<std::int32_t>(options.nan),
          static_cast<std::int32_t>(uniq::size_of(options.index_type)),
          options.inverse ? 1 : 0,
          options.counts ? 1 : 0,
          options.first_index ? 1 : 0,
          static_cast<std::int32_t>(uniq::thread_count(options))};
}

/// Refuses the calls that the library would handle with its own code, whose time would then be
/// reported as the plugin's.
uniq::Support plugin_limits(const uniq::Request& request) {
  if (request.dtype == uniq::DType::string) return {"a plugin takes no strings"};
  if (request.options.axis && request.shape.size() > 1) return {"a plugin takes no rows"};
  if (request.options.order == uniq::Order::consecutive) {
    return {"a plugin has no consecutive order"};
  }
  if (loaded_plugin->declines == nullptr) return {};
  const uniq_request asked = plugin_request(request.dtype, request.size, request.options);
  const char* reason = loaded_plugin->declines(&asked);
  if (reason == nullptr) return {};
  return {*reason != '\0' ? reason : "it declines"};
}

class PluginCall {
 public:
  explicit PluginCall(const uniq::Call& call) : call_(call) {}

  std::size_t run() {
    const uniq_request request = plugin_request(call_.input.dtype, call_.input.size, call_.options);
    const uniq_call call{&request, call_.input.data, guarded<&PluginCall::output>,
                         guarded<&PluginCall::scratch>, this};
    std::uint64_t groups = 0;
    const char* error = loaded_plugin->run(&call, &groups);
    if (failure_) std::rethrow_exception(failure_);
    if (error != nullptr) throw CellFailure(Status::crashed, fmt::format("it failed: {}", error));
    require_outputs_for(groups);
    return groups;
  }

 private:
  /// The library trusts a kernel's count when it pads or joins the outputs.
  void require_outputs_for(std::uint64_t groups) const {
    for (std::int32_t which = UNIQ_VALUES; which <= UNIQ_FIRST_INDEX; ++which) {
      const auto kind = static_cast<uniq::Output>(which);
      const std::uint64_t expected = which == UNIQ_INVERSE ? call_.input.size : groups;
      if (wants(call_.options, kind) && (asked_.at(which) != expected || expected == 0)) {
        throw CellFailure(Status::wrong,
                          fmt::format("{}: it asked for {} elements, with {} keys in {} groups",
                                      name_of(kind), asked_.at(which), call_.input.size, groups));
      }
    }
  }

  /// An exception must not pass through C, so it is stored and thrown again after the plugin
  /// returns.
  template <auto Method, class... Arguments>
  static void* guarded(const uniq_call* call, Arguments... arguments) {
    auto* self = static_cast<PluginCall*>(call->harness);
    try {
      return (self->*Method)(arguments...);
    } catch (...) {
      if (!self->failure_) self->failure_ = std::current_exception();
      return nullptr;
    }
  }

  void* output(std::int32_t which, std::uint64_t count) {
    if (which < UNIQ_VALUES || which > UNIQ_FIRST_INDEX) {
      throw CellFailure(Status::wrong, fmt::format("it asked for output {}, which is none", which));
    }
    const auto kind = static_cast<uniq::Output>(which);
    const auto refuse = [&](const std::string& fault) {
      throw CellFailure(Status::wrong, fmt::format("{}: {}", name_of(kind), fault));
    };
    if (!wants(call_.options, kind)) refuse("it asked for an output that is not wanted");
    if (std::exchange(asked_.at(which), count) > 0) refuse("it asked for the output twice");
    if (count == 0 || count > call_.input.size) {
      refuse(fmt::format("it asked for {} elements, with {} keys", count, call_.input.size));
    }
    const uniq::OutputViews& views = call_.outputs;
    const std::array buffers{views.values, views.inverse, views.counts, views.first_index};
    if (void* buffer = buffers.at(which).data) return buffer;
    return views.allocate(kind,
                          count * (which == UNIQ_VALUES ? uniq::size_of(call_.input.dtype)
                                                        : uniq::size_of(call_.options.index_type)));
  }

  void* scratch(std::uint64_t bytes) {
    return blocks_.emplace_front(call_.workspace, call_.input.memory, bytes).data();
  }

  const uniq::Call& call_;
  std::array<std::uint64_t, uniq::output_count> asked_{};  ///< The elements of each output.
  std::forward_list<uniq::ScratchBlock> blocks_;
  std::exception_ptr failure_;
};

const uniq_plugin& open_plugin(const std::string& path) {
  // The library is never closed: its threads and exit handlers may outlive any call.
  void* library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw uniq::Unavailable(fmt::format("it does not load: {}", dlerror()));
  const auto get = reinterpret_cast<decltype(&uniq_get_plugin)>(dlsym(library, "uniq_get_plugin"));
  if (get == nullptr) {
    throw uniq::Unavailable("it lacks the symbol uniq_get_plugin, which uniq/plugin.h declares");
  }
  const uniq_plugin* plugin = get();
  if (plugin == nullptr) throw uniq::Unavailable("its uniq_get_plugin returned null");
  if (plugin->version != UNIQ_PLUGIN_VERSION) {
    throw uniq::Unavailable(
        fmt::format("it has version {} of the plugin interface, and this uniqbench has version {}",
                    plugin->version, UNIQ_PLUGIN_VERSION));
  }
  if (plugin->name == nullptr) throw uniq::Unavailable("its name is null");
  if (plugin->run == nullptr) throw uniq::Unavailable("its run is null");
  if (plugin->memory != UNIQ_MEMORY_HOST && plugin->memory != UNIQ_MEMORY_DEVICE) {
    throw uniq::Unavailable("its memory is neither UNIQ_MEMORY_HOST nor UNIQ_MEMORY_DEVICE");
  }
  return *plugin;
}

}  // namespace

uniq::Backend load_plugin(const std::string& path) {
  static const uniq::detail::Definition definition = [&] {
    const uniq_plugin& plugin = *(loaded_plugin = &open_plugin(path));
    return uniq::detail::Definition{
        .name = plugin.name,
        .description = plugin.description != nullptr ? plugin.description : "A plugin",
        .device = plugin.memory == UNIQ_MEMORY_HOST ? uniq::Device::cpu : uniq::Device::cuda,
        .kernel = [](const uniq::Call& call) { return PluginCall(call).run(); },
        .limits = plugin_limits,
        .origin = uniq::Origin::peer};
  }();
  return definition.backend();
}

}  // namespace uniqbench
