// The text of this folder's files and of Chart.js, which the build compiles into the program.
#pragma once

namespace uniqbench::assets {

extern const char* const frame;
extern const char* const style;
extern const char* const chart_library;
extern const char* const common_script;
extern const char* const chart_script;
extern const char* const run_script;
extern const char* const comparison_script;
extern const char* const history_script;

}  // namespace uniqbench::assets
