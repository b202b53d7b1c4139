// How a backend is called.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "common/names.hpp"
#include "uniq/types.hpp"
#include "uniq/views.hpp"

namespace uniqbench {

using Json = nlohmann::ordered_json;

inline constexpr int max_dimensions = 64;  // NumPy's own limit.
inline constexpr unsigned max_threads = 1024;

enum class AllocationMode : std::uint8_t {
  included,  ///< Each call makes and frees its workspace and outputs.
  reused,    ///< They are kept between calls.
};
template <>
inline constexpr std::array names<AllocationMode>{"included", "reused"};

/// The axes that are not the workload's. Its initial values are the defaults of a config.
struct Request {
  uniq::Options options{.inverse = true, .counts = true};
  AllocationMode allocation = AllocationMode::included;
  uniq::Memory residency = uniq::Memory::host;
  bool huge_pages = true;

  friend bool operator==(const Request&, const Request&) = default;
};

/// Offsets go with the dtype, and are no option.
bool wants(const uniq::Options& options, uniq::Output output);
/// Values are always wanted.
void set_wanted(uniq::Options& options, uniq::Output output, bool wanted);
/// Throws InputError.
void want_by_name(uniq::Options& options, const std::string& name);
/// "inverse+counts", or "values" if that is all.
std::string outputs_text(const uniq::Options& options);

/// Why so many keys or rows are too many for the options' index type, if they are. Every
/// backend would decline them too, but only once they were loaded.
std::optional<std::string> why_beyond_indices(std::size_t items, const uniq::Options& options);

/// "/order=first/threads=1": the axes that differ from their defaults. Stored ids depend on this
/// order, so a new axis goes at the end.
std::string id_suffix(const Request& request);

Json to_json(const Request& request);
Request request_from_json(const Json& json);

}  // namespace uniqbench
