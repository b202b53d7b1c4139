// A run as a figure or a LaTeX table. python/uniqbench/_reports makes them, in a Python process.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "os/files.hpp"

namespace uniqbench {

/// The arguments of `uniqbench.plot`.
struct FigureOptions {
  std::optional<std::string> x;
  std::vector<std::string> facets;
  std::vector<std::string> where;  ///< Each as in "dtype=int32,int64".
  std::vector<std::string> backends;
  std::optional<double> width;  ///< In inches.

  bool operator==(const FigureOptions&) const = default;
};

struct Figure {
  std::string bytes;
  std::vector<std::string> warnings;
};

/// `format` is "pdf", "svg", "png" or "tex". Throws InputError if the options do not fit the run,
/// and EnvironmentError if Python or Matplotlib is missing.
Figure run_figure(const fs::path& run, const std::string& format, const FigureOptions& options);

}  // namespace uniqbench
