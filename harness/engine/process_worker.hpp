// Workers that are child processes, so that a backend that crashes or hangs costs only its own
// cell. docs/workers.md describes the messages that are sent to them.
#pragma once

#include <memory>
#include <string>

#include "engine/worker.hpp"

namespace uniqbench {

/// The StartWorker of the program.
std::unique_ptr<Worker> start_worker_process(const WorkerCommand& command, const Limits& limits,
                                             std::uint64_t hash_seed);

/// Starts a worker only to ask what it offers, and returns the text of its reply. Throws
/// CellFailure.
std::string ask_description(const WorkerCommand& command, const Limits& limits);

}  // namespace uniqbench
