// Describes a workload and its keys, for the cells that are stored.
#pragma once

#include "engine/answer_checker.hpp"
#include "store/cell.hpp"
#include "workload/spec.hpp"

namespace uniqbench {

/// Holds only what is known before the keys are loaded.
WorkloadRecord record_of(const Workload& workload);

/// Also holds what the keys and the oracle's answers show, such as the number of distinct keys.
WorkloadRecord record_of(const Workload& workload, const Inputs& keys,
                         const AnswerChecker& checker);

}  // namespace uniqbench
