// The flags that `ab` and `compare` share, and how both print and store their result.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "analysis/comparison.hpp"
#include "cli/command.hpp"
#include "report/comparison_folder.hpp"

namespace uniqbench {

enum class ComparisonFormat : std::uint8_t { text, json, markdown, csv, junit, html };
template <>
inline constexpr std::array names<ComparisonFormat>{"text", "json",  "markdown",
                                                    "csv",  "junit", "html"};

struct ComparisonFlags {
  Thresholds thresholds;
  bool strict = false;
  std::optional<std::string> out;
  bool force = false;
  FormatFlags<ComparisonFormat> output;

  Flags declare(const Thresholds& defaults);

  /// A comparison with the user's thresholds, and no cells yet.
  Comparison empty_comparison(const Invocation& invocation) const;
};

class ComparisonOutput {
 public:
  /// Make it before the work, since it throws InputError for a bad --format or --out.
  explicit ComparisonOutput(const ComparisonFlags& flags);

  /// Prints the comparison, stores it if --out was given, and returns the exit code.
  int deliver(const Comparison& comparison) const;

 private:
  ComparisonFormat format_;
  std::optional<ComparisonFolder> folder_;
};

}  // namespace uniqbench
